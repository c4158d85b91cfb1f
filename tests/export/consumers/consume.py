"""Gives an exported grammar to its real consumer: consume.py CONSUMER GRAMMAR_FILE COUNT.

Reads a JSON list of texts. Writes {"accepted": [a verdict on each text], "generated": [COUNT sentences]}, without
the key for what the consumer cannot do. TOOLS names the folder that .ci/exports fills.
"""

import contextlib
import ctypes
import importlib
import json
import os
import random
import subprocess
import sys
from pathlib import Path

CONDA = Path(os.environ["TOOLS"]) / "conda"
ANTLR_JAR = CONDA / "lib/antlr4.jar"


def succeeds(parse, text, rejection):
    try:
        parse(text)
    except rejection:
        return False
    return True


def lark(file, texts, count):
    import lark

    parser = lark.Lark(file.read_text(), ambiguity="forest")
    return {"accepted": [succeeds(parser.parse, text, lark.UnexpectedInput) for text in texts]}


def antlr(file, texts, count):
    import antlr4
    from antlr4.error.Errors import ParseCancellationException

    java = CONDA / "bin/java"
    subprocess.run([java, "-jar", ANTLR_JAR, "-Werror", "-Dlanguage=Python3", "-no-listener", file], check=True)
    lexer = importlib.import_module("LearnedLexer").LearnedLexer
    parser = importlib.import_module("LearnedParser").LearnedParser

    class Reject(antlr4.error.ErrorListener.ErrorListener):
        def syntaxError(self, *details):
            raise ParseCancellationException("rejected")

    def parse(text):
        reader = parser(antlr4.CommonTokenStream(lexer(antlr4.InputStream(text))))
        reader.removeErrorListeners()
        reader.addErrorListener(Reject())
        reader.start()

    return {"accepted": [succeeds(parse, text, ParseCancellationException) for text in texts]}


def grammarinator(file, texts, count):
    from grammarinator.runtime import RuleSize

    subprocess.run([sys.executable, "-m", "grammarinator.process", "-o", file.parent, file], check=True)
    generator = importlib.import_module("LearnedGenerator").LearnedGenerator
    least = generator._rule_sizes["start"]
    limit = RuleSize(depth=least.depth + 20, tokens=least.tokens + 200)
    return {"generated": [str(generator(limit=limit).start()) for _ in range(count)]}


def llama_cpp(file, texts, count):
    """Calls what llama.cpp's own grammar tests call. Its C interface would need a model."""
    library = ctypes.CDLL(CONDA / "lib/libllama.so")
    pointer, string, size = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_size_t

    class Vector(ctypes.Structure):
        _fields_ = [("begin", size), ("end", size), ("capacity", size)]

    def function(name, *signature):
        return ctypes.CFUNCTYPE(*signature)((name, library))

    load = function(
        "_Z23llama_grammar_init_implPK11llama_vocabPKcS3_bPS3_mPKim",
        pointer, pointer, string, string, ctypes.c_bool, pointer, size, pointer, size,
    )
    accept = function("_Z20llama_grammar_acceptP13llama_grammarj", None, pointer, ctypes.c_uint32)
    get_stacks = function("_Z24llama_grammar_get_stacksP13llama_grammar", ctypes.POINTER(Vector), pointer)
    free = function("_Z23llama_grammar_free_implP13llama_grammar", None, pointer)

    def accepts(text):
        grammar = load(None, file.read_bytes(), b"root", False, None, 0, None, 0)
        assert grammar, "llama.cpp refuses the grammar"
        for character in text:
            accept(grammar, ord(character))
        stacks = get_stacks(grammar).contents
        stacks = map(Vector.from_address, range(stacks.begin, stacks.end, ctypes.sizeof(Vector)))
        complete = any(stack.begin == stack.end for stack in stacks)
        free(grammar)
        return complete

    return {"accepted": [accepts(text) for text in texts]}


def nautilus(file, texts, count):
    program = Path(os.environ["TOOLS"]) / "nautilus/debug/nautilus-generate"
    return {"generated": json.loads(subprocess.check_output([program, file, str(count)]))}


def fuzzing_book(file, texts, count):
    from fuzzingbook.GrammarFuzzer import GrammarFuzzer

    fuzzer = GrammarFuzzer(json.loads(file.read_text()))
    return {"generated": [fuzzer.fuzz() for _ in range(count)]}


def fandango(file, texts, count):
    from fandango import Fandango

    grammar = Fandango(file.read_text(), use_cache=False).grammar
    return {
        "accepted": [grammar.parse(text) is not None for text in texts],
        "generated": [str(grammar.fuzz()) for _ in range(count)],
    }


def main():
    consumer, file, count = globals()[sys.argv[1]], Path(sys.argv[2]), int(sys.argv[3])
    sys.path.insert(0, str(file.parent))
    sys.setrecursionlimit(10_000)
    random.seed(1)
    with contextlib.redirect_stdout(sys.stderr):
        result = consumer(file, json.load(sys.stdin), count)
    json.dump(result, sys.stdout)


main()
