#!/usr/bin/env python3
"""A worker that accepts Python. It only parses, and runs none of its input.

The protocol is described in docs/oracles.md.
"""

import ast
import sys
import warnings

warnings.simplefilter("ignore")
while length := sys.stdin.buffer.readline():
    try:
        ast.parse(sys.stdin.buffer.read(int(length)).decode())
        reply = "yes"
    except (SyntaxError, ValueError) as error:
        reply = f"no {error}"
    except (RecursionError, MemoryError):  # Too deep for the parser, which says nothing of the syntax.
        reply = "unknown"
    sys.stdout.buffer.write(" ".join(reply.split()).encode(errors="replace") + b"\n")
    sys.stdout.buffer.flush()
