#!/usr/bin/env python3
"""A worker that accepts JSON. To use your own parser, change `parse`.

    cfglearn learn --worker --oracle 'python3 examples/worker.py' EXAMPLES

The protocol is described in docs/oracles.md.
"""

import json
import sys


def parse(data: bytes) -> None:
    """Raises ValueError on input that is not in the language."""
    json.loads(data.decode("utf-8"))


def judge(data: bytes) -> str:
    try:
        parse(data)
    except ValueError as error:
        return f"no {error}"
    except Exception as error:  # A bug in the parser: the input is kept in the crash folder.
        return f"unknown {error!r}"
    return "yes"


def main() -> None:
    requests, replies = sys.stdin.buffer, sys.stdout.buffer
    sys.stdout = sys.stderr  # What the parser prints must not pass for a reply.
    while length := requests.readline():
        reply = " ".join(judge(requests.read(int(length))).splitlines())
        replies.write(reply.encode("utf-8", "replace") + b"\n")
        replies.flush()


if __name__ == "__main__":
    main()
