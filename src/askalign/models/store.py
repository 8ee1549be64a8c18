"""Hub models, converted once to int8 for CTranslate2 and kept in the user's cache."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path
lazy from safetensors.numpy import load_file

from askalign.errors import ModelError
from askalign.models.hub import TOKENIZER, WEIGHTS, fetch_settings, fetch_weights, revision
from askalign.support.arrays import Floats
from askalign.support.progress import logger

# Raise this when a converter changes, so that stored conversions are not reused.
_CONVERSION = 2
# File systems allow names of about 255 bytes.
_MAX_FOLDER_NAME = 150
# Each worker keeps buffers of its own, so this bounds memory on a large machine.
_MAX_WORKERS = 8


def cache_folder() -> Path:
    return Path(os.environ.get("ASKALIGN_CACHE") or user_cache_path("askalign"))


def converted(
    model: str,
    convert: Callable[[Path, Path], None],
    *,
    kind: str,
    otherwise: str,
    check: Callable[[Path], None] | None = None,
) -> Path:
    """The folder of the converted model. Once it exists, nothing touches the network.

    Args:
        model: A name on the hub, or a folder.
        convert: Given the original's folder, fills a new one.
        kind: What it is converted into. Each kind has a folder of its own.
        otherwise: What a user who cannot get the model can do instead.
        check: Given the original's settings, raises ValueError if it cannot be converted.
    """
    # A folder's weights can change under the same name, as they do after tuning.
    weights = Path(model) / WEIGHTS
    local = weights.exists()
    key = (
        f"{weights.resolve()}-{weights.stat().st_mtime_ns}"
        if local
        else f"{model}-{revision(model)}"
    )
    name = "".join(c if c.isalnum() else "-" for c in key[-_MAX_FOLDER_NAME:])
    folder = cache_folder() / f"models-{_CONVERSION}" / kind / name
    if not folder.exists():
        with _explained(model, otherwise):
            original = checked_settings(model, check, otherwise=otherwise)
            fetch_weights(model, original)
            logger.info("Converting the model for this machine. This happens once.")
            with drafting(folder) as draft:
                convert(original, draft)
                shutil.copyfile(original / TOKENIZER, draft / TOKENIZER)
    return folder


def checked_settings(model: str, check: Callable[[Path], None] | None, *, otherwise: str) -> Path:
    """Fetch only the model's settings, so that an unusable one costs no long download."""
    with _explained(model, otherwise):
        original = fetch_settings(model)
        try:
            if check:
                check(original)
        except ValueError as error:
            raise ModelError(f"cannot use the model {model}: {error}") from None
    return original


def read_original(original: Path) -> tuple[dict[str, Any], dict[str, Floats]]:
    """A model's configuration and its weights, in float32."""
    weights = load_file(original / WEIGHTS)
    config = json.loads((original / "config.json").read_bytes())
    return config, {name: array.astype("float32", copy=False) for name, array in weights.items()}


def save_int8(spec: Any, folder: Path) -> None:
    """Write a CTranslate2 model spec."""
    spec.validate()
    spec.optimize("int8")
    spec.save(str(folder))


@contextmanager
def _explained(model: str, otherwise: str) -> Iterator[None]:
    try:
        yield
    except ModelError:
        raise
    except Exception as error:  # The hub, the disk and the weights each fail in many ways.
        raise ModelError(
            f"cannot get the model {model}: {_cause(error)}. Check the name, the disk space "
            f"and the connection to huggingface.co (HF_ENDPOINT names a mirror), or copy "
            f"{cache_folder()} from a machine that has it, or {otherwise}."
        ) from error


def _cause(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"it is not of a supported architecture (it lacks {error})"
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """Yield a folder to fill, which becomes `folder` only once it is whole."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        draft = Path(scratch) / "model"
        draft.mkdir()
        yield draft
        if not folder.exists():  # Another run may have got there first.
            draft.rename(folder)


def workers() -> int:
    """Short texts run faster as one batch per core than with all cores on one batch."""
    return min(os.process_cpu_count() or 1, _MAX_WORKERS)
