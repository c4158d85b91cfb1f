#!/usr/bin/env python3
"""A worker that accepts TOML, by the module that is named: `tomllib` or `tomlkit`.

The protocol is described in docs/oracles.md.
"""

import importlib
import sys

import worker

module = importlib.import_module(sys.argv[1])


def parse(data: bytes) -> None:
    try:
        module.loads(data.decode("utf-8"))
    except Exception as error:
        # Not all of tomlkit's own errors are ValueErrors.
        if type(error).__module__.startswith(module.__name__):
            raise ValueError(error) from None
        raise


worker.parse = parse
worker.main()
