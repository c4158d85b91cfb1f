#!/usr/bin/env python3
"""Measures what each consumer makes of a grammar's export: how many test files it reads, and how fast.

Run it with target/exports/venv/bin/python, after `.ci/exports --all`. The consumers xgrammar and llguidance need a Python
that has them and transformers. Times are processor times.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
os.environ.setdefault("TOOLS", str(ROOT / "target/exports"))
sys.path.insert(0, str(ROOT / "tests/export/consumers"))
import consume

SENTENCES, TOKENS, TOKENIZER = 200, 1000, "openai-community/gpt2"
# For each consumer its file, and the flags of its export.
CONSUMERS = {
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
    def run(rounds: int) -> tuple[int, float, float]:
        start, own = clock(), Texts(texts * rounds)
        outcome = consume.antlr_in_java(file, own) if name == "antlr" else getattr(consume, name)(file, own, 0)
        return sum(outcome["accepted"]), own.start - start, clock() - own.start

    accepted, loading, parsing = run(1)
    if name == "antlr":
        # It is warm in a second round.
        parsing = max(run(2)[2] - parsing, 0)
    each = 2000 * parsing / sum(map(len, texts))
    return f"loads in {loading:.1f} s, reads {accepted} of {len(texts)}, {1000 * each:.1f} ms for 2 kB"


def generate(name: str, file: Path) -> str:
    def seconds(count: int) -> float:
        start = clock()
        getattr(consume, name)(file, [], count)
        return clock() - start

    loading = min(seconds(1), seconds(1))
    return f"loads in {loading:.1f} s, {SENTENCES / max(seconds(SENTENCES + 1) - loading, 0.01):.0f} sentences a second"


def decode(name: str, file: Path, texts: list[str]) -> str:
    """Computes the mask before each token of the texts, as far as the grammar takes them."""
    from transformers import AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(TOKENIZER)
    if name == "xgrammar":
        import xgrammar

        info = xgrammar.TokenizerInfo.from_huggingface(tokenizer)
        start, mask = clock(), xgrammar.allocate_token_bitmask(1, info.vocab_size)
        matcher = xgrammar.GrammarMatcher(xgrammar.GrammarCompiler(info).compile_grammar(file.read_text()))
        fill, accept = lambda: matcher.fill_next_token_bitmask(mask), matcher.accept_token
    else:
        import llguidance.hf

        info, start = llguidance.hf.from_tokenizer(tokenizer), clock()
        matcher = llguidance.LLMatcher(info, llguidance.grammar_from("gbnf", file.read_text()), log_level=0)
        assert not matcher.is_error(), matcher.get_error()
        fill, accept = matcher.compute_bitmask, lambda token: matcher.try_consume_tokens([token])
    loading, start, count = clock() - start, clock(), 0
    for tokens in (tokenizer.encode(text)[:200] for text in texts if count < TOKENS):
        matcher.reset()
        for token in tokens:
            fill()
            count += 1
            if not accept(token):
                break
    return f"loads in {loading:.1f} s, {1000 * (clock() - start) / count:.2f} ms a token over {count} tokens"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("consumer", choices=CONSUMERS)
    parser.add_argument("grammar")
    parser.add_argument("tests", type=Path, help="a folder; the files that the grammar lacks are left out")
    parser.add_argument("--binary", default="cfglearn")
    parser.add_argument("--deterministic", action="store_true")
    options = parser.parse_args()
    name, (file, flags) = options.consumer, CONSUMERS[options.consumer]

    def run(*words: object) -> subprocess.CompletedProcess:
        return subprocess.run([options.binary, *map(str, words)], capture_output=True, text=True)

    export = run("export", options.grammar, "--format", *flags.split(), *["--deterministic"] * options.deterministic)
    if export.returncode:
        sys.exit(export.stderr)
    missed = run("parse", "-q", options.grammar, options.tests).stderr
    texts = [test.read_bytes().decode() for test in sorted(options.tests.iterdir()) if f"{test}:" not in missed]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, file)
        file.write_text(export.stdout)
        sys.setrecursionlimit(10_000)
        if name in ("fandango", "nautilus", "fuzzing_book"):
            outcome = generate(name, file)
        else:
            outcome = (decode if name in ("xgrammar", "llguidance") else parse)(name, file, texts)
    print(f"{name}: {len(export.stdout) // 1000} kB, {outcome}")


if __name__ == "__main__":
    main()
