"""How an encoder's token vectors become one vector for a text, as its publisher specifies."""

import json
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
lazy from safetensors.numpy import load_file

from askalign.models.hub import WEIGHTS
from askalign.support.arrays import Floats

_FILE = "pooling.npz"
# The older settings have a flag for each mode, and the newer name one.
_MODES = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max"}


class Dense(NamedTuple):
    weight: Floats
    bias: Floats
    tanh: bool


class Pooling(NamedTuple):
    """The mean, the maximum or the first of the token vectors; then perhaps one dense layer."""

    mode: str = "mean"
    dense: Dense | None = None

    def __call__(self, states: Floats) -> Floats:
        """Unit vectors, from states by text and then by token."""
        vectors: Floats = states[:, 0] if self.mode == "cls" else getattr(states, self.mode)(axis=1)
        if self.dense:
            vectors = vectors @ self.dense.weight.T + self.dense.bias
            vectors = np.tanh(vectors) if self.dense.tanh else vectors
        unit: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return unit

    @classmethod
    def published(cls, original: Path) -> Self:
        """What the model's own files say. A bare BERT says nothing, and gets the mean."""
        mode, dense_folder = published_steps(original)
        if dense_folder is None:
            return cls(mode)
        weights = load_file(dense_folder / WEIGHTS)
        weight = weights["linear.weight"]
        bias = weights.get("linear.bias", np.zeros(len(weight), np.float32))
        return cls(mode, Dense(weight, bias, tanh=_activation(dense_folder) == "Tanh"))

    def save(self, folder: Path) -> None:
        np.savez(folder / _FILE, mode=self.mode, **(self.dense._asdict() if self.dense else {}))

    @classmethod
    def load(cls, folder: Path) -> Self:
        with np.load(folder / _FILE) as saved:
            dense = Dense(*(saved[name] for name in Dense._fields)) if "weight" in saved else None
            return cls(str(saved["mode"]), dense)


def published_steps(original: Path) -> tuple[str, Path | None]:
    """The mode and the dense layer's folder. Raises ValueError for any step that we lack."""
    listed = original / "modules.json"
    mode, dense_folder = "mean", None
    for module in json.loads(listed.read_bytes()) if listed.exists() else ():
        kind, folder = module["type"].rpartition(".")[2], original / module["path"]
        if kind == "Pooling":
            mode = _mode(_settings(folder))
        elif kind == "Dense" and not dense_folder and _activation(folder) in ("Tanh", "Identity"):
            dense_folder = folder
        elif kind not in ("Transformer", "Normalize"):
            raise ValueError(f"its step {module['path']} ({kind}) is not supported")
    return mode, dense_folder


def _mode(settings: dict[str, Any]) -> str:
    prefix = "pooling_mode_"
    flags = [
        key.removeprefix(prefix) for key, on in settings.items() if key.startswith(prefix) and on
    ]
    mode = settings.get("pooling_mode") or "+".join(_MODES.get(flag, flag) for flag in flags)
    if mode not in _MODES.values():
        raise ValueError(f"its pooling ({mode}) is not supported")
    return str(mode)


def _activation(folder: Path) -> str:
    return str(_settings(folder)["activation_function"]).rpartition(".")[2]


def _settings(folder: Path) -> dict[str, Any]:
    return dict(json.loads((folder / "config.json").read_bytes()))
