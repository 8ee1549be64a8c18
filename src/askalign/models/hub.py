"""Which files of which commit a model's name stands for, and fetching them."""

from pathlib import Path

lazy import huggingface_hub
lazy from huggingface_hub.utils.tqdm import disable_progress_bars

from askalign.support.progress import logger

WEIGHTS = "model.safetensors"
TOKENIZER = "tokenizer.json"
# The commits that the weights were fitted with. A publisher's next one must not change results.
REVISIONS = {
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
    "google/flan-t5-small": "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
    "google/flan-t5-base": "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    "google/flan-t5-large": "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
}
# Numbered folders hold the steps that sentence-transformers runs after the model itself.
_SETTINGS = ["config.json", "modules.json", "[0-9]_*/config.json"]


def revision(model: str) -> str:
    """The pinned commit of a built-in model; for any other, its main branch."""
    return REVISIONS.get(model, "main")


def fetch_settings(model: str) -> Path:
    """A folder with the few small files that say what kind of model this is."""
    if Path(model).is_dir():
        return Path(model)
    with disable_progress_bars():
        return _snapshot(model, revision(model), _SETTINGS)


def fetch_weights(model: str, folder: Path) -> None:
    """Complete the folder that `fetch_settings` gave, from the same commit."""
    if Path(model).is_dir():
        return
    commit = folder.name
    # The tokenizer goes first: a model without one is of no use, whatever its weights.
    with disable_progress_bars():
        _snapshot(model, commit, [TOKENIZER, f"[0-9]_*/{WEIGHTS}"])
    if not (folder / TOKENIZER).exists():
        raise ValueError(f"it has no {TOKENIZER}")
    if not (folder / WEIGHTS).exists():
        url = huggingface_hub.hf_hub_url(model, WEIGHTS, revision=commit)
        size = huggingface_hub.get_hf_file_metadata(url).size or 0
        logger.warning("Downloading %s (%s MB). This happens once.", model, f"{size / 1e6:,.0f}")
        huggingface_hub.hf_hub_download(model, WEIGHTS, revision=commit)


def _snapshot(model: str, commit: str, patterns: list[str]) -> Path:
    return Path(huggingface_hub.snapshot_download(model, revision=commit, allow_patterns=patterns))
