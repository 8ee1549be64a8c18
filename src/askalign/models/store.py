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
lazy import huggingface_hub as hub
lazy from safetensors.numpy import load_file

from askalign.errors import ModelError
from askalign.support.arrays import Floats
from askalign.support.progress import logger

# Builds a CTranslate2 model spec from a configuration, its weights and its tokenizer file.
Converter = Callable[[dict[str, Any], dict[str, Floats], Path], Any]

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
# Raise this when a converter changes, so that stored conversions are not reused.
_CONVERSION = 1


def cache_folder() -> Path:
    return Path(os.environ.get("ASKALIGN_CACHE") or user_cache_path("askalign"))


def converted(model: str, convert: Converter, *, otherwise: str) -> Path:
    """The folder of the converted model. Once it exists, nothing touches the network."""
    weights = Path(model) / "model.safetensors"
    # A folder's weights can change under the same name, as they do after tuning.
    name = f"{weights.resolve()}-{weights.stat().st_mtime_ns}" if weights.exists() else model
    cache = cache_folder()
    folder = (
        cache / f"models-{_CONVERSION}" / "".join(c if c.isalnum() else "-" for c in name[-150:])
    )
    if not folder.exists():
        try:
            _convert(Path(model) if weights.exists() else _download(model), convert, folder)
        except Exception as error:  # The hub, the disk and the weights each fail in many ways.
            raise ModelError(
                f"cannot get the model {model}: {_cause(error)}. Check the name, the disk space "
                f"and the connection to huggingface.co (HF_ENDPOINT names a mirror), or copy "
                f"{cache} from a machine that has it, or {otherwise}."
            ) from error
    return folder


def _cause(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"it is not of a supported architecture (it lacks {error})"
    return (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")


def _download(model: str) -> Path:
    if not isinstance(hub.try_to_load_from_cache(model, _FILES[-1]), str):
        size = hub.get_hf_file_metadata(hub.hf_hub_url(model, _FILES[-1])).size or 0
        logger.warning("Downloading %s (%s MB). This happens once.", model, f"{size / 1e6:,.0f}")
    return [Path(hub.hf_hub_download(model, file)) for file in _FILES][-1].parent


def _convert(original: Path, convert: Converter, folder: Path) -> None:
    logger.info("Converting the model for this machine. This happens once.")
    config = json.loads((original / "config.json").read_bytes())
    spec = convert(config, load_file(original / "model.safetensors"), original / "tokenizer.json")
    spec.validate()
    spec.optimize("int8")
    with drafting(folder) as draft:
        spec.save(str(draft))
        shutil.copyfile(original / "tokenizer.json", draft / "tokenizer.json")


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
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, 8)
