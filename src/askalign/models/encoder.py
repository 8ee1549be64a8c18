"""Sentence embeddings from a BERT-family model."""

import json
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
lazy import ctranslate2
lazy from ctranslate2 import specs
lazy from tokenizers import Tokenizer

from askalign.models.hub import TOKENIZER
from askalign.models.pooling import Pooling, published_steps
from askalign.models.store import checked_settings, converted, read_original, save_int8, workers
from askalign.support.arrays import Floats
from askalign.support.progress import progress_bar

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

_MAX_TOKENS = 64
_TOKENS_PER_BATCH = 512
_OTHERWISE = "name a model's folder with --encoder"


class Encoder:
    """`model` is a hub name or a folder, with BERT's architecture."""

    def __init__(self, model: str) -> None:
        folder = converted(model, _convert, kind="encoder", check=_check, otherwise=_OTHERWISE)
        self._pool = Pooling.load(folder)
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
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
            return self._pool(np.asarray(output.last_hidden_state))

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


def check_encoder(model: str) -> None:
    """Raise ModelError if the model cannot serve as an encoder, without fetching its weights."""
    checked_settings(model, _check, otherwise=_OTHERWISE)


def _check(original: Path) -> None:
    config = json.loads((original / "config.json").read_bytes())
    needed = {"model_type": "bert", "hidden_act": "gelu", "position_embedding_type": "absolute"}
    for setting, value in needed.items():
        if config.get(setting, value) != value:
            raise ValueError(
                f"its {setting} is {config[setting]}, and an encoder must have BERT's architecture"
            )
    published_steps(original)


def _convert(original: Path, folder: Path) -> None:
    save_int8(_bert(*read_original(original)), folder)
    Pooling.published(original).save(folder)


def _bert(config: dict[str, Any], weights: dict[str, Floats]) -> Any:
    # The first BERT checkpoints call a norm's parameters gamma and beta.
    weights = {
        name.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): array
        for name, array in weights.items()
    }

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
    spec.config.layer_norm_epsilon = config.get("layer_norm_eps", 1e-12)
    return spec
