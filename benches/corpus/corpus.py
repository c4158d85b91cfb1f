"""Fetches a language's files, and splits those that its parser accepts into examples and tests."""

import hashlib
import random
import re
import shlex
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from languages import HOME, PYTHON, Language, command

MOST_EXAMPLES, MOST_TESTS, LONGEST_TEXT = 1000, 300, 8000


class Worker:
    """A parser that speaks the worker protocol."""

    def __init__(self, language: Language) -> None:
        self.process = subprocess.Popen(shlex.split(language.worker), stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.communicate()

    def answer(self, text: str) -> str:
        """`yes`, `no` or `unknown`."""
        data = text.encode()
        self.process.stdin.write(b"%d\n%s" % (len(data), data))
        self.process.stdin.flush()
        reply = self.process.stdout.readline().split()
        if not reply:
            sys.exit(f"{shlex.join(self.process.args)} ended without a reply")
        return reply[0].decode()


def shell(line: str) -> None:
    subprocess.run(line, shell=True, check=True, cwd=HOME, stdout=subprocess.DEVNULL)


def texts(language: Language) -> Iterable[str]:
    for package in language.packages.split():
        folder = HOME / "packages" / package
        if not folder.exists():
            shell(f"apt-get -qq download {package} && dpkg -x {package}_*.deb unpacked && rm {package}_*.deb")
            folder.parent.mkdir(exist_ok=True)
            (HOME / "unpacked").rename(folder)
        for path in folder.rglob("*"):
            name = str(path.relative_to(HOME))
            is_wanted = re.search(language.files, name) and not re.search("testdata|fuzz|crash", name)
            if is_wanted and path.is_file() and not path.is_symlink():
                try:
                    yield from language.pieces(path.read_bytes().decode())
                except (UnicodeError, SyntaxError):
                    pass


def set_up(name: str, language: Language) -> None:
    """Writes the texts that the parser accepts, in the order of their hashes: every fourth is a test."""
    if (HOME / name).exists():
        return
    if not PYTHON.exists():
        HOME.mkdir(parents=True, exist_ok=True)
        shell(command(sys.executable, "-m", "venv", "venv"))
    shell(language.install)
    found = {hashlib.sha1(t.encode()).hexdigest()[:12]: t for t in texts(language) if len(t) <= LONGEST_TEXT}
    with Worker(language) as worker:
        keys = [key for key in sorted(found)[: 3 * MOST_EXAMPLES] if worker.answer(found[key]) == "yes"]
    parts = {"tests": keys[::4][:MOST_TESTS], "examples": [k for i, k in enumerate(keys) if i % 4][:MOST_EXAMPLES]}
    draft = HOME / f"{name}.draft"
    for part, chosen in parts.items():
        (draft / part).mkdir(parents=True, exist_ok=True)
        for key in chosen:
            (draft / part / key).write_bytes(found[key].encode())
    draft.rename(HOME / name)


def files(name: str, part: str) -> list[Path]:
    return sorted((HOME / name / part).iterdir())


def fingerprint(name: str) -> str:
    """Differs if an update of a package has changed the examples or the tests."""
    names = [file.name for part in ("examples", "tests") for file in files(name, part)]
    return hashlib.sha1(" ".join(names).encode()).hexdigest()[:8]


def write_near_misses(name: str, worker: Worker, folder: Path) -> None:
    """Tests with one token dropped, doubled or replaced, which the parser rejects."""
    folder.mkdir()
    rng = random.Random(1)
    for test in files(name, "tests"):
        text = test.read_bytes().decode()
        tokens = list(re.finditer(r"\w+|\S", text))
        for token in rng.choices(tokens, k=30) if tokens else []:
            new = rng.choice(["", f"{token[0]} {token[0]}", rng.choice(tokens)[0]])
            if worker.answer(changed := text[: token.start()] + new + text[token.end() :]) == "no":
                (folder / test.name).write_bytes(changed.encode())
                break
