#!/usr/bin/env python3
"""Learns real languages from real files, and prints a line of figures for each. docs/benchmarks.md has the method."""

import argparse
import json
import os
import random
import re
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path

import corpus
from languages import HOME, LANGUAGES, ROOT

MEMORY = 4 << 30
# How long a command may outlast --seconds before it is killed.
OVERTIME = 60
LONG_SAMPLE = 120
DURATION = r"([\d.]+)(\w+)"
SUMMARY = re.compile(rf"learned from .* in {DURATION} \({DURATION} in the oracle\), with (\d+) queries")
UNITS = {"s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}


class Run:
    """One run on one language. Its folder keeps the grammar, and what each command printed."""

    def __init__(self, name: str, options: argparse.Namespace) -> None:
        self.name, self.options = name, options
        self.folder = Path(tempfile.mkdtemp(prefix="run-", dir=HOME / name))
        self.oracle = ["--worker", "--oracle", LANGUAGES[name].worker, "--jobs", 1]
        self.megabytes = 0

    def cfglearn(self, step: str, *arguments: object) -> str | None:
        """What the command printed, or None if it failed."""
        words = ["timeout", "--foreground", "-s", "KILL", self.options.seconds + OVERTIME, self.options.binary]
        printed = self.folder / f"{step}.out"
        with printed.open("wb") as out, (self.folder / f"{step}.log").open("wb") as log:
            process = subprocess.Popen(
                list(map(str, [*words, *arguments])),
                stdout=out,
                stderr=log,
                cwd=self.folder,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY)),
            )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        self.megabytes = usage.ru_maxrss >> 10
        return None if process.returncode else printed.read_bytes().decode()

    def learn(self) -> dict:
        files, seed = corpus.files(self.name, "examples"), self.options.seed
        files = random.Random(seed).sample(files, min(self.options.examples, len(files)))
        printed = self.cfglearn("learn", "learn", *self.oracle, "--max-time", self.options.seconds, "--seed", seed, *files)
        row = {"corpus": corpus.fingerprint(self.name), "examples": len(files), "seed": seed, "megabytes": self.megabytes}
        log = (self.folder / "learn.log").read_text(errors="replace")
        if printed is None or not (summary := SUMMARY.search(log)):
            return row | {"failed": "learn"}
        total, in_oracle = (float(summary[group]) * UNITS[summary[group + 1]] for group in (1, 3))
        return row | {
            "finished": "\nstopped early" not in f"\n{log}",
            "queries": int(summary[5]),
            "seconds": total,
            "learner_seconds": total - in_oracle,
            "lines": printed.count("\n"),
        }

    def score(self) -> dict:
        scored = self.cfglearn("score", "score", "grammar.json", HOME / self.name / "tests", "--json", *self.oracle)
        samples = scored and self.cfglearn("sample", "sample", "grammar.json", "-n", 20_000, "--independent", "--json")
        if samples is None:
            return json.loads(scored or "{}") | {"failed": "sample" if scored else "score"}
        with corpus.Worker(LANGUAGES[self.name]) as worker:
            row = json.loads(scored) | {"long_precision": self.long_precision(worker, samples)}
            corpus.write_near_misses(self.name, worker, self.folder / "near-misses")
        wrong = self.cfglearn("strictness", "score", "grammar.json", "near-misses", "--json")
        return row | ({"strictness": 1 - json.loads(wrong)["recall"]} if wrong else {"failed": "strictness"})

    def long_precision(self, worker: corpus.Worker, samples: str) -> float | None:
        least = min(LONG_SAMPLE, statistics.median(test.stat().st_size for test in corpus.files(self.name, "tests")))
        distinct = dict.fromkeys(map(json.loads, samples.split("\n")[:-1]))
        answers = map(worker.answer, [text for text in distinct if len(text) >= least][:1000])
        accepted = [answer == "yes" for answer in answers if answer != "unknown"]
        return statistics.fmean(accepted) if accepted else None


def build() -> Path:
    arguments = ["--release", "--locked", "--features", "cli", "--bin", "cfglearn", "--target-dir", "target"]
    subprocess.run(["cargo", "build", *arguments], cwd=ROOT, check=True)
    return ROOT / "target/release/cfglearn"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("languages", nargs="*", metavar="LANGUAGE", help=f"of {', '.join(LANGUAGES)} (default: all)")
    parser.add_argument("--binary", type=os.path.abspath, help="the cfglearn to measure (default: build this one)")
    parser.add_argument("--examples", type=int, default=corpus.MOST_EXAMPLES, help="the most examples")
    parser.add_argument("--seconds", type=int, default=600, help="the time limit of each run")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_intermixed_args()
    if unknown := [name for name in options.languages if name not in LANGUAGES]:
        parser.error(f"no such language: {', '.join(unknown)}")
    options.binary = options.binary or build()
    has_failed = False
    for name in options.languages or LANGUAGES:
        corpus.set_up(name, LANGUAGES[name])
        run = Run(name, options)
        row = run.learn()
        if "failed" not in row:
            row |= run.score()
        has_failed |= "failed" in row
        rounded = {key: round(value, 3) if isinstance(value, float) else value for key, value in row.items()}
        print(name, json.dumps(rounded), run.folder, flush=True)
    raise SystemExit(has_failed)


if __name__ == "__main__":
    main()
