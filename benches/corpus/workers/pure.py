"""Parsers written in Python, as workers, or counting the branches that inputs reach. None of them runs its input.

    pure.py PARSER           speaks the worker protocol
    pure.py PARSER --sources prints the paths of the modules whose branches count
    pure.py PARSER FILE...   prints the branches that the files reach together; each has a JSON string a line
"""

import contextlib
import json
import sys
import tempfile
import tomllib
from pathlib import Path

import coverage
import jinja2
import yaml
from parsers import serve

# Each parser, its package, and the modules whose branches count.
PARSERS = {
    "tomllib": (tomllib.loads, tomllib, ["_parser", "_re"]),
    "jinja": (jinja2.Environment().parse, jinja2, ["lexer", "parser"]),
    "pyyaml": (lambda text: list(yaml.parse(text, yaml.SafeLoader)), yaml, ["reader", "scanner", "parser"]),
}


def sources(name: str) -> list[str]:
    _, package, modules = PARSERS[name]
    return [str(Path(package.__file__).with_name(f"{module}.py")) for module in modules]


def branches(name: str, files: list[str]) -> int:
    parse = PARSERS[name][0]
    meter = coverage.Coverage(data_file=None, branch=True, include=sources(name))
    texts = [json.loads(line) for file in files for line in Path(file).read_bytes().splitlines()]
    with meter.collect():
        for text in texts:
            with contextlib.suppress(Exception):
                parse(text)
    with tempfile.NamedTemporaryFile() as report:
        meter.json_report(outfile=report.name)
        return json.load(report)["totals"]["covered_branches"]


if __name__ == "__main__":
    if sys.argv[2:] == ["--sources"]:
        print(*sources(sys.argv[1]), sep="\n")
    elif sys.argv[2:]:
        print(branches(sys.argv[1], sys.argv[2:]))
    else:
        serve(PARSERS[sys.argv[1]][0])
