"""The runtimes that hold a language model to a grammar, each on a vocabulary and with no model.

Each has `reset()`, `mask()`, which finds all tokens that may come next, and `accept(token)`, which says whether it may.
"""

import ctypes
import json
from pathlib import Path

import consume


class Xgrammar:
    def __init__(self, file: Path, tokenizer):
        import xgrammar

        info = xgrammar.TokenizerInfo.from_huggingface(tokenizer)
        bits = xgrammar.allocate_token_bitmask(1, info.vocab_size)
        matcher = xgrammar.GrammarMatcher(xgrammar.GrammarCompiler(info, max_threads=1).compile_grammar(file.read_text()))
        self.reset, self.accept = matcher.reset, matcher.accept_token
        self.mask = lambda: matcher.fill_next_token_bitmask(bits)


class Llguidance:
    def __init__(self, file: Path, tokenizer):
        import llguidance.hf

        info = llguidance.hf.from_tokenizer(tokenizer)
        matcher = llguidance.LLMatcher(info, llguidance.grammar_from("gbnf", file.read_text()), log_level=0)
        assert not matcher.is_error(), matcher.get_error()
        self.reset, self.mask = matcher.reset, matcher.compute_bitmask
        self.accept = lambda token: matcher.try_consume_tokens([token])


class LlamaCpp:
    class Parameters(ctypes.Structure):
        _fields_ = [("before", ctypes.c_void_p * 8), ("vocab_only", ctypes.c_bool), ("after", ctypes.c_bool * 7)]

    class Candidates(ctypes.Structure):
        _fields_ = [
            ("data", ctypes.c_void_p),
            ("size", ctypes.c_size_t),
            ("selected", ctypes.c_int64),
            ("sorted", ctypes.c_bool),
        ]

    def __init__(self, file: Path, tokenizer):
        import numpy

        library, pointer, string = ctypes.CDLL(consume.CONDA / "lib/libllama.so"), ctypes.c_void_p, ctypes.c_char_p

        def function(name, *signature):
            return ctypes.CFUNCTYPE(*signature)((f"llama_{name}", library))

        self.quiet = ctypes.CFUNCTYPE(None)(lambda: None)
        function("log_set", None, pointer, pointer)(self.quiet, None)
        parameters = function("model_default_params", self.Parameters)()
        parameters.vocab_only = True
        load = function("model_load_from_file", pointer, string, self.Parameters)
        model = load(bytes(self.write_vocabulary(file.with_suffix(".gguf"), tokenizer)), parameters)
        vocabulary = function("model_get_vocab", pointer, pointer)(model)
        start = function("sampler_init_grammar", pointer, pointer, string, string)
        self.sampler = start(vocabulary, file.read_bytes(), b"root")
        assert self.sampler, "llama.cpp refuses the grammar"
        self.restart = function("sampler_reset", None, pointer)
        self.apply = function("sampler_apply", None, pointer, pointer)
        self.advance = function("sampler_accept", None, pointer, ctypes.c_int32)
        self.tokens = numpy.zeros(len(tokenizer), [("id", "i4"), ("logit", "f4"), ("p", "f4")])
        self.tokens["id"] = range(len(tokenizer))

    @staticmethod
    def write_vocabulary(file: Path, tokenizer) -> Path:
        import gguf

        writer, merges = gguf.GGUFWriter(file, "gpt2"), json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre("gpt-2")
        writer.add_token_list(tokenizer.convert_ids_to_tokens(range(len(tokenizer))))
        writer.add_token_merges([" ".join(merge) for merge in merges])
        writer.add_eos_token_id(tokenizer.eos_token_id)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.close()
        return file

    def filtered(self, tokens):
        tokens = tokens.copy()
        self.apply(self.sampler, ctypes.byref(self.Candidates(tokens.ctypes.data, len(tokens), -1, False)))
        return tokens

    def reset(self):
        self.restart(self.sampler)

    def mask(self):
        self.filtered(self.tokens)

    def accept(self, token: int) -> bool:
        is_allowed = self.filtered(self.tokens[token : token + 1])["logit"][0] == 0
        if is_allowed:
            self.advance(self.sampler, token)
        return is_allowed


DECODERS = {"xgrammar": Xgrammar, "llguidance": Llguidance, "llama_cpp": LlamaCpp}
