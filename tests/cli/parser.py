"""Accepts nested lists of a and b: from the file that is named, or as a worker. It logs its process and its inputs."""

import os
import sys


def log(name, line):
    with open(name, "a") as file:
        file.write(f"{line}\n")


def accepts(data):
    log("asked", data)
    pass  # A test may put a fault here.
    before, rest = None, data.replace(b"b", b"a")
    while rest != before:
        before, rest = rest, rest.replace(b"[]", b"a").replace(b"a,a]", b"a]").replace(b"[a]", b"a")
    return data.startswith(b"[") and rest == b"a"


log("ids", os.getpid())
if sys.argv[1] != "worker":
    with open(sys.argv[1], "rb") as file:
        sys.exit(0 if accepts(file.read()) else "not a list")
while length := sys.stdin.buffer.readline():
    print("yes" if accepts(sys.stdin.buffer.read(int(length))) else "no not a list", flush=True)
