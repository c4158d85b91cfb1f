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
import runpy
import subprocess
import sys
import warnings
from pathlib import Path

CONDA = Path(os.environ["TOOLS"]) / "conda"
ANTLR_JAR = CONDA / "lib/antlr4.jar"


def succeeds(parse, text, rejection):
    try:
        parse(text)
    except rejection:
        return False
    return True


def lark_verdicts(parser, texts):
    from lark import UnexpectedInput

    return {"accepted": [succeeds(parser.parse, text, UnexpectedInput) for text in texts]}


def lark(file, texts, count):
    from lark import Lark

    return lark_verdicts(Lark(file.read_text(), ambiguity="forest"), texts)


def lark_lalr(file, texts, count):
    from lark import Lark

    return lark_verdicts(Lark(file.read_text(), parser="lalr"), texts)


def lark_python(file, texts, count):
    return lark_verdicts(runpy.run_path(file)["parser"](), texts)


lark_python_lalr = lark_python


def tree_sitter(file, texts, count):
    from tree_sitter import Language, Parser

    subprocess.run([CONDA / "bin/tree-sitter", "generate", "--abi", "14", file.name], cwd=file.parent, check=True)
    subprocess.run(["cc", "-shared", "-fPIC", "-Isrc", "src/parser.c", "-o", "learned.so"], cwd=file.parent, check=True)
    language = ctypes.CFUNCTYPE(ctypes.c_void_p)(("tree_sitter_learned", ctypes.CDLL(file.parent / "learned.so")))
    warnings.simplefilter("ignore", DeprecationWarning)  # It would rather have a capsule than an address.
    parser = Parser(Language(language()))
    return {"accepted": [not parser.parse(text.encode()).root_node.has_error for text in texts]}


def antlr_in_java(file, texts):
    java = CONDA / "bin/java"
    subprocess.run([java, "-jar", ANTLR_JAR, "-Werror", "-no-listener", file], check=True)
    sources = [*file.parent.glob("*.java"), Path(__file__).with_name("Verdicts.java")]
    subprocess.run([CONDA / "bin/javac", "-cp", ANTLR_JAR, "-d", file.parent, *sources], check=True)
    lines = "".join(text.encode().hex() + "\n" for text in texts)
    verdicts = subprocess.check_output([java, "-cp", f"{ANTLR_JAR}:{file.parent}", "Verdicts"], input=lines, text=True)
    words = verdicts.split()
    return {"accepted": [word == "true" for word in words[::2]], "seconds": [int(word) / 1e9 for word in words[1::2]]}


def antlr(file, texts, count):
    if "@lexer::members" in file.read_text():
        return antlr_in_java(file, texts)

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

    class Fuzzer(GrammarFuzzer):
        costs = None

        def symbol_cost(self, symbol, seen=None):
            if self.costs is None:
                self.costs, known = dict.fromkeys(self.grammar, float("inf")), None
                while known != self.costs:
                    known = dict(self.costs)
                    for name, bodies in reversed(self.grammar.items()):
                        self.costs[name] = min(map(self.expansion_cost, bodies))
            return self.costs[symbol]

    fuzzer = Fuzzer(json.loads(file.read_text()))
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


if __name__ == "__main__":
    main()
