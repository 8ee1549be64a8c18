"""BERTMap's idea: adapt the encoder to the two inputs' own synonyms."""

import hashlib
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

lazy import torch
lazy import transformers

from askalign.errors import ModelError
from askalign.models.encoder import check_encoder
from askalign.models.hub import revision
from askalign.models.store import cache_folder, drafting
from askalign.support.progress import progress_bar

_PER_STEP = 32
_MAX_STEPS, _MAX_EPOCHS = 400, 3
_LEARNING_RATE = 1e-4
_TEMPERATURE = 0.05
_MAX_TOKENS = 24


class Triplet(NamedTuple):
    """Two names of one element, and the name of a sibling, which is like them but not the same."""

    name: str
    synonym: str
    sibling: str


def tuned(model: str, triplets: Sequence[Triplet]) -> str:
    """The folder of the tuned model. It is kept, so the same inputs are learnt only once."""
    key = hashlib.sha256(ascii([model, revision(model), triplets]).encode()).hexdigest()[:16]
    folder = cache_folder() / "tuned" / key
    if not folder.exists():
        check_encoder(model)
        try:
            with drafting(folder) as draft:
                _train(model, triplets, draft)
        except ImportError as error:
            raise ModelError("--tune needs PyTorch: install askalign[torch]") from error
        except (OSError, ValueError) as error:
            raise ModelError(f"cannot tune {model}: {str(error).splitlines()[0]}") from error
    return str(folder)


def _train(model: str, triplets: Sequence[Triplet], folder: Path) -> None:
    """Each name learns to pick its synonym from among a batch's synonyms and siblings."""
    transformers.logging.disable_progress_bar()
    device = "cuda" if torch.cuda.is_available() else "cpu"
    tokenizer = transformers.AutoTokenizer.from_pretrained(model, revision=revision(model))
    # Without dropout, the same inputs give the same model.
    encoder = (
        transformers.AutoModel.from_pretrained(model, revision=revision(model)).to(device).eval()
    )
    encoder.embeddings.requires_grad_(False)
    size = min(_PER_STEP, len(triplets))
    steps = min(_MAX_STEPS, _MAX_EPOCHS * len(triplets) // size)
    optimiser = torch.optim.AdamW(encoder.encoder.parameters(), _LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)

    def embed(texts: Sequence[str]) -> torch.Tensor:
        tokens = tokenizer(
            texts, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt"
        ).to(device)
        states = encoder(**tokens).last_hidden_state * tokens["attention_mask"][..., None]
        return torch.nn.functional.normalize(states.sum(dim=1))

    rng = random.Random(0)
    # Triplets of like length waste little on padding.
    ordered = sorted(triplets, key=lambda triplet: max(map(len, triplet)) + 10 * rng.random())
    with progress_bar("Tuning the encoder", steps, "steps") as bar:
        for _ in range(steps):
            start = rng.randrange(len(ordered) - size + 1)
            names, synonyms, siblings = zip(*ordered[start : start + size], strict=True)
            scores = embed(list(names)) @ embed([*synonyms, *siblings]).T / _TEMPERATURE
            torch.nn.functional.cross_entropy(scores, torch.arange(size, device=device)).backward()
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
            bar.update()
    encoder.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
