"""Flan-T5 in int8 on the CPU, without PyTorch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
lazy import ctranslate2
lazy from ctranslate2 import specs
lazy from tokenizers import Tokenizer

from askalign.models.hub import TOKENIZER
from askalign.models.language import LanguageModel, answer_tokens, clipped
from askalign.models.store import converted, read_original, save_int8, workers
from askalign.support.arrays import Floats

# Padding (which also starts the decoder), end and unknown.
_SPECIAL = [0, 1, 2]
_PER_WORKER = 4


class FlanT5(LanguageModel):
    def __init__(self, model: str) -> None:
        folder = converted(model, _convert, kind="t5", otherwise="go without it: --verifier none")
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._model = ctranslate2.Translator(str(folder), inter_threads=workers(), intra_threads=1)
        self.yes, self.no = answer_tokens(self._tokenizer)
        self.batch = _PER_WORKER * workers()

    def tokens(self, prompt: str) -> list[int]:
        *text, end = self._tokenizer.encode(prompt).ids
        # A column named </s> must not end the prompt.
        return clipped([*(token for token in text if token != end), end])

    def logits(self, inputs: Sequence[list[int]]) -> Floats:
        results = self._model.translate_batch(
            [list(map(str, tokens)) for tokens in inputs],
            max_batch_size=_PER_WORKER,
            beam_size=1,
            min_decoding_length=0,
            max_decoding_length=1,
            return_logits_vocab=True,
        )
        return np.array([np.asarray(result.logits[0][0]) for result in results])[:, len(_SPECIAL) :]


def _convert(original: Path, folder: Path) -> None:
    save_int8(_t5(*read_original(original), original / TOKENIZER), folder)


def _t5(config: dict[str, Any], weights: dict[str, Floats], tokenizer: Path) -> Any:
    spec = specs.TransformerSpec.from_config(
        (config["num_layers"], config["num_decoder_layers"]),
        config["num_heads"],
        pre_norm=True,
        activation=specs.Activation.GELUTanh,
        ffn_glu=True,
        relative_attention_bias=True,
        rms_norm=True,
    )

    def attention(part: Any, at: str, kind: str, *fused: str) -> None:
        part.queries_scale = 1.0
        part.layer_norm.gamma = weights[f"{at}.layer_norm.weight"]
        for linear, letters in zip(part.linear, fused, strict=True):
            linear.weight = np.concatenate([weights[f"{at}.{kind}.{p}.weight"] for p in letters])

    for name, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.scale_embeddings = False
        stack.layer_norm.gamma = weights[f"{name}.final_layer_norm.weight"]
        bias = weights[f"{name}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
        for number, layer in enumerate(stack.layer):
            at = f"{name}.block.{number}.layer"
            attention(layer.self_attention, f"{at}.0", "SelfAttention", "qkv", "o")
            layer.self_attention.relative_attention_bias = bias
            layer.self_attention.relative_attention_max_distance = np.int32(
                config.get("relative_attention_max_distance", 128)
            )
            if name == "decoder":
                attention(layer.attention, f"{at}.1", "EncDecAttention", "q", "kv", "o")
            last = f"{at}.{2 if name == 'decoder' else 1}"
            layer.ffn.layer_norm.gamma = weights[f"{last}.layer_norm.weight"]
            layer.ffn.linear_0.weight = weights[f"{last}.DenseReluDense.wi_0.weight"]
            layer.ffn.linear_0_noact.weight = weights[f"{last}.DenseReluDense.wi_1.weight"]
            layer.ffn.linear_1.weight = weights[f"{last}.DenseReluDense.wo.weight"]

    # Only yes and no are ever read, so the output vocabulary holds nothing else.
    yes, no = answer_tokens(Tokenizer.from_file(str(tokenizer)))
    outputs = _SPECIAL + yes + no
    head = weights["lm_head.weight"][yes + no]
    # A few huge channels of this last product cause most of int8's error. Only differences
    # between logits matter, so drop what the rows share and move each channel's scale into the
    # norm before it, which stays in float32.
    head = head - head.mean(axis=0)
    scale = np.abs(head).max(axis=0) + np.float32(1e-12)
    spec.decoder.layer_norm.gamma = spec.decoder.layer_norm.gamma * scale
    spec.decoder.projection.weight = np.pad(head / scale, ((len(_SPECIAL), 0), (0, 0)))
    spec.encoder.embeddings[0].weight = weights["shared.weight"]
    spec.decoder.embeddings.weight = weights["shared.weight"][outputs]
    spec.register_source_vocabulary([str(token) for token in range(config["vocab_size"])])
    spec.register_target_vocabulary([str(token) for token in outputs])
    spec.config.bos_token, spec.config.eos_token, spec.config.unk_token = map(str, _SPECIAL)
    spec.config.decoder_start_token = spec.config.bos_token
    return spec
