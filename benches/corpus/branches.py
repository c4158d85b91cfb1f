#!/usr/bin/env python3
"""Counts the branches of real parsers that samples and near misses reach, and those that random mutations do."""

import argparse
import json
import os
import random
import shlex
import subprocess
from pathlib import Path

import corpus
from languages import HOME, PYTHON, WORKERS, Language, command, pip
from run import build

EXAMPLES, INPUTS = 20, 5000
INSTALL = " && ".join(map(pip, ["coverage==7.18.1", "jinja2==3.1.6", "pyyaml==6.0.3"]))
PARSERS = {
    name: Language(packages, files, command(PYTHON, WORKERS / "pure.py", name), INSTALL)
    for name, packages, files in [
        ("tomllib", "rust-src", r"\.toml$"),
        ("jinja", "ansible", r"\.j2$"),
        ("pyyaml", "ansible", r"\.ya?ml$"),
    ]
}


def mutated(rng: random.Random, examples: list[str]) -> str:
    """An example in which one to four times a run is dropped, or gives way to a character or to a run of an example."""
    text = rng.choice(examples)
    for _ in range(rng.randint(1, 4)):
        start, other = rng.randrange(len(text) + 1), rng.choice(examples)
        place = rng.randrange(len(other))
        new = rng.choice(["", chr(rng.randrange(128)), other[place : place + rng.randint(1, 16)]])
        text = text[:start] + new + text[start + rng.choice([0, 1, rng.randint(1, 16)]) :]
    return text


def measure(name: str, options: argparse.Namespace) -> dict:
    corpus.set_up(name, PARSERS[name])
    files, worker = corpus.files(name, "examples")[:EXAMPLES], PARSERS[name].worker
    examples, rng = [file.read_bytes().decode() for file in files], random.Random(options.seed)
    folder = HOME / name / f"branches-{options.seed}"
    folder.mkdir(exist_ok=True)

    def output(*words: object) -> bytes:
        return subprocess.run(list(map(str, words)), stdout=subprocess.PIPE, check=True, cwd=folder).stdout

    def write(part: str, texts: list[str]) -> None:
        (folder / part).write_text("".join(json.dumps(text) + "\n" for text in texts))

    def reached(*parts: str) -> int:
        return int(output(*shlex.split(worker), "examples", *parts))

    grammar, seed = options.grammar or folder / "grammar.json", ["--seed", options.seed]
    if not options.grammar:
        grammar.unlink(missing_ok=True)
        sources = [] if options.no_words else output(*shlex.split(worker), "--sources").decode().splitlines()
        words = [f"--words-from={source}" for source in sources]
        output(options.binary, "learn", "--worker", "--oracle", worker, "--max-time", 600, *words, *seed, *files)
    for part, flags in [("samples", []), ("near-misses", ["--near-misses"])]:
        (folder / part).write_bytes(output(options.binary, "sample", grammar, "-n", INPUTS // 2, "--json", *seed, *flags))
    write("examples", examples)
    write("mutations", [mutated(rng, examples) for _ in range(INPUTS)])
    own = reached()
    return {"examples": own, "mutations": reached("mutations") - own, "grammar": reached("samples", "near-misses") - own}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parsers", nargs="*", metavar="PARSER", help=f"of {', '.join(PARSERS)} (default: all)")
    parser.add_argument("--binary", type=os.path.abspath, help="the cfglearn to measure (default: build this one)")
    parser.add_argument("--grammar", type=lambda path: Path(path).resolve(), help="use this grammar, and learn none")
    parser.add_argument("--no-words", action="store_true", help="learn without the words of the parser's source")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if unknown := set(options.parsers) - set(PARSERS):
        parser.error(f"there is no parser {unknown.pop()}")
    options.binary = options.binary or build()
    for name in options.parsers or PARSERS:
        print(json.dumps({"parser": name} | measure(name, options)), flush=True)


if __name__ == "__main__":
    main()
