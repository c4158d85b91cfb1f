#!/usr/bin/env python3
"""Measures what each consumer makes of a grammar's export: how many test files it reads, and how fast.

Run it with target/exports/venv/bin/python, after `.ci/exports --all`. The readers of GBNF need a Python that has
transformers, and xgrammar, llguidance or gguf. Times are processor times.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean

ROOT = Path(__file__).resolve().parents[1]
os.environ.setdefault("TOOLS", str(ROOT / "target/exports"))
sys.path.insert(0, str(ROOT / "tests/export/consumers"))
import consume
from decoders import DECODERS

SENTENCES, TOKENS, TOKENS_OF_A_TEXT, TOKENIZER = 200, 3000, 500, "openai-community/gpt2"
# For each consumer its file, and the flags of its export.
CONSUMERS = {
    "lark_python": ("learned.py", "lark-python"),
    "lark_python_lalr": ("learned.py", "lark-python --deterministic"),
    "antlr": ("Learned.g4", "antlr"),
    "tree_sitter": ("grammar.json", "tree-sitter"),
    "llama_cpp": ("grammar", "gbnf"),
    "xgrammar": ("grammar", "gbnf"),
    "llguidance": ("grammar", "gbnf"),
    "fandango": ("grammar", "fandango"),
    "nautilus": ("grammar", "nautilus"),
    "fuzzing_book": ("grammar", "fuzzingbook"),
}


def clock() -> float:
    return sum(os.times()[:4])


class Texts(list):
    """Notes when a consumer has loaded its grammar, and turns to the texts."""

    def __iter__(self):
        self.start = clock()
        return super().__iter__()


def parse(name: str, file: Path, texts: list[str]) -> str:
    start, own = clock(), Texts(texts)
    outcome = consume.antlr_in_java(file, own) if name == "antlr" else getattr(consume, name)(file, own, 0)
    accepted, loading, parsing, timed = sum(outcome["accepted"]), own.start - start, clock() - own.start, texts
    if name == "antlr":
        # The first half of the texts warms it up.
        parsing, timed = sum(outcome["seconds"][len(texts) // 2 :]), texts[len(texts) // 2 :]
    each = 2000 * parsing / sum(map(len, timed))
    return f"loads in {loading:.1f} s, reads {accepted} of {len(texts)}, {1000 * each:.1f} ms for 2 kB"


def generate(name: str, file: Path) -> str:
    def seconds(count: int) -> float:
        start = clock()
        getattr(consume, name)(file, [], count)
        return clock() - start

    loading = min(seconds(1), seconds(1))
    return f"loads in {loading:.1f} s, {SENTENCES / max(seconds(SENTENCES + 1) - loading, 0.01):.0f} sentences a second"


def without_comments(text: str, language: str) -> str:
    """The text with such gaps as GBNF has."""
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Comment

    text = "".join(own for kind, own in get_lexer_by_name(language).get_tokens(text) if kind not in Comment)
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"(?<=\S)[ \t]+", " ", re.sub(r"(?m)[ \t]+$", "", text))).lstrip()


def decode(name: str, file: Path, texts: list[str]) -> str:
    """Computes the mask before each token of the texts, as far as the grammar takes them."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(TOKENIZER)
    start = time.process_time()
    decoder = DECODERS[name](file, tokenizer)
    loading, masks, steps, whole, tried = time.process_time() - start, [], [], 0, 0

    def timed(times: list[float], action, *arguments):
        start, outcome = time.process_time(), action(*arguments)
        times.append(1000 * (time.process_time() - start))
        return outcome

    for tokens in (tokenizer.encode(text, verbose=False)[:TOKENS_OF_A_TEXT] for text in texts if len(steps) < TOKENS):
        decoder.reset()
        tried += 1
        for token in tokens:
            timed(masks, decoder.mask)
            if not timed(steps, decoder.accept, token):
                break
        else:
            whole += 1
    return (
        f"loads in {loading:.1f} s, follows {whole} of {tried} texts for {len(steps)} tokens, "
        f"{mean(masks):.2f} ms for a mask (at most {max(masks):.0f}), {mean(steps):.2f} ms to check and take a token"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("consumer", choices=CONSUMERS)
    parser.add_argument("grammar")
    parser.add_argument("tests", type=Path, help="a folder; the files that the grammar lacks are left out")
    parser.add_argument("--binary", default="cfglearn")
    parser.add_argument("--deterministic", action="store_true")
    parser.add_argument("--strip", metavar="LANGUAGE", help="drop comments and long gaps, with this lexer of Pygments")
    options = parser.parse_args()
    name, (file, flags) = options.consumer, CONSUMERS[options.consumer]

    def run(*words: object) -> subprocess.CompletedProcess:
        return subprocess.run([options.binary, *map(str, words)], capture_output=True, text=True)

    export = run("export", options.grammar, "--format", *flags.split(), *["--deterministic"] * options.deterministic)
    if export.returncode:
        sys.exit(export.stderr)
    missed = run("parse", "-q", options.grammar, options.tests).stderr
    texts = [test.read_bytes().decode() for test in sorted(options.tests.iterdir()) if f"{test}:" not in missed]
    if options.strip:
        texts = [without_comments(text, options.strip) for text in texts]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, file)
        file.write_text(export.stdout)
        sys.setrecursionlimit(10_000)
        if name in ("fandango", "nautilus", "fuzzing_book"):
            outcome = generate(name, file)
        else:
            outcome = (decode if name in DECODERS else parse)(name, file, texts)
    print(f"{name}: {len(export.stdout) // 1000} kB, {outcome}")


if __name__ == "__main__":
    main()
