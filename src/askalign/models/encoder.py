"""Sentence embeddings from a BERT-family model, mean-pooled."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
lazy import ctranslate2
lazy from ctranslate2 import specs
lazy from tokenizers import Tokenizer

from askalign.models.store import converted, workers
from askalign.support.arrays import Floats
from askalign.support.progress import progress_bar

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/LaBSE"

_MAX_TOKENS = 64
_TOKENS_PER_BATCH = 512


class Encoder:
    def __init__(self, model: str) -> None:
        folder = converted(model, _bert, otherwise="name a model's folder with --encoder")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._model = ctranslate2.Encoder(str(folder), inter_threads=workers(), intra_threads=1)

    def embed(self, texts: Sequence[str]) -> Floats:
        """A unit vector for each text, and zeros for an empty one."""
        distinct = {text: at for at, text in enumerate(dict.fromkeys(["", *texts]))}
        tokens = [encoding.ids for encoding in self._tokenizer.encode_batch_fast(list(distinct))]
        lengths = np.array([len(ids) for ids in tokens])
        # Texts of one length need no padding, so no vector depends on the rest of its batch.
        batches = [
            batch
            for length in np.unique(lengths)
            for rows in [np.flatnonzero(lengths == length)]
            for batch in np.array_split(rows, -(-len(rows) * length // _TOKENS_PER_BATCH))
        ]

        def run(batch: Sequence[int]) -> Floats:
            output = self._model.forward_batch([tokens[at] for at in batch])
            pooled: Floats = np.asarray(output.last_hidden_state).mean(axis=1)
            pooled /= np.linalg.norm(pooled, axis=1, keepdims=True)
            return pooled

        parts = []
        with (
            ThreadPoolExecutor(workers()) as pool,
            progress_bar("Embedding", len(tokens), "texts") as bar,
        ):
            for part in pool.map(run, [batch.tolist() for batch in batches]):
                parts.append(part)
                bar.update(len(part))
        vectors = np.concatenate(parts)
        row_of = np.argsort(np.concatenate(batches))
        vectors[row_of[0]] = 0
        return vectors[row_of[[distinct[text] for text in texts]]]


load_encoder = cache(Encoder)


def _bert(config: dict[str, Any], weights: dict[str, Floats], tokenizer: Path) -> Any:
    weights = {name.removeprefix("bert."): array for name, array in weights.items()}
    if config["model_type"] != "bert" or config["hidden_act"] != "gelu":
        raise ValueError("only encoders with BERT's architecture are supported")

    def norm(spec: Any, name: str) -> None:
        spec.gamma = weights[f"{name}.LayerNorm.weight"]
        spec.beta = weights[f"{name}.LayerNorm.bias"]

    def linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
        spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])

    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=specs.Activation.GELU,
        layernorm_embedding=True,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    # Every token is of the first segment, so that embedding is a constant.
    encoder.position_encodings.encodings = (
        weights["embeddings.position_embeddings.weight"]
        + weights["embeddings.token_type_embeddings.weight"][0]
    )
    norm(encoder.layernorm_embedding, "embeddings")
    for number, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{number}"
        attention = layer.self_attention
        linear(
            attention.linear[0], *(f"{at}.attention.self.{p}" for p in ("query", "key", "value"))
        )
        linear(attention.linear[1], f"{at}.attention.output.dense")
        norm(attention.layer_norm, f"{at}.attention.output")
        linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        linear(layer.ffn.linear_1, f"{at}.output.dense")
        norm(layer.ffn.layer_norm, f"{at}.output")
    spec = specs.TransformerEncoderModelSpec(encoder)
    spec.register_vocabulary([str(token) for token in range(len(encoder.embeddings[0].weight))])
    spec.config.unk_token = "0"
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    return spec
