"""Encoders other than the default: their checkpoints, their pooling and their revisions."""

import json
import re
import shutil
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from askalign.errors import ModelError
from askalign.models import hub, store
from askalign.models.encoder import ENGLISH, MULTILINGUAL, Encoder, load_encoder
from askalign.models.pooling import Pooling
from askalign.models.tuning import tuned
from askalign.verifiers.local import EMBEDDED

TEXTS = ["postal code", "zip code", "kidney"]


@pytest.fixture
def copy(tmp_path, monkeypatch):
    """The default encoder's files, in a folder that a test may change."""
    original = hub.fetch_settings(ENGLISH)
    hub.fetch_weights(ENGLISH, original)
    load_encoder(ENGLISH)
    monkeypatch.setenv("ASKALIGN_CACHE", str(tmp_path / "cache"))
    return Path(shutil.copytree(original, tmp_path / "model"))


def add_step(folder, kind, settings):
    steps = json.loads((folder / "modules.json").read_text())
    steps.insert(-1, {"path": f"2_{kind}", "type": f"sentence_transformers.models.{kind}"})
    (folder / "modules.json").write_text(json.dumps(steps))
    (folder / f"2_{kind}").mkdir(exist_ok=True)
    (folder / f"2_{kind}/config.json").write_text(json.dumps(settings))


def test_every_built_in_model_is_pinned_to_a_commit():
    for model in (ENGLISH, MULTILINGUAL, *EMBEDDED):
        assert re.fullmatch("[0-9a-f]{40}", hub.revision(model))
    assert hub.fetch_settings(ENGLISH).name == hub.revision(ENGLISH)


def test_a_conversion_is_kept_for_its_revision_only(copy, monkeypatch):
    conversions = []
    monkeypatch.setattr(store, "fetch_settings", lambda _: copy)
    monkeypatch.setattr(store, "fetch_weights", lambda *_: None)
    for commit in "aab":
        monkeypatch.setitem(hub.REVISIONS, ENGLISH, commit * 40)
        store.converted(
            ENGLISH, lambda _, folder: conversions.append(folder), kind="encoder", otherwise=""
        )
    assert len(conversions) == 2


def test_a_checkpoint_named_like_the_first_berts_is_read(copy):
    """As in google-bert/bert-base-cased: a prefix, gamma and beta, and no word on pooling."""
    weights = load_file(copy / hub.WEIGHTS)
    renamed = {
        "bert." + name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): array
        for name, array in weights.items()
    }
    save_file(renamed, copy / hub.WEIGHTS)
    (copy / "modules.json").unlink()
    assert np.array_equal(Encoder(str(copy)).embed(TEXTS), load_encoder(ENGLISH).embed(TEXTS))


def test_a_model_is_pooled_in_its_own_way(copy):
    transformers = pytest.importorskip("transformers", reason="the torch extra is not installed")
    rng = np.random.default_rng(0)
    weight, bias = rng.normal(0, 0.1, (16, 384)).astype("f"), rng.normal(size=16).astype("f")
    (copy / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    add_step(copy, "Dense", {"activation_function": "torch.nn.modules.activation.Tanh"})
    save_file({"linear.weight": weight, "linear.bias": bias}, copy / "2_Dense" / hub.WEIGHTS)

    tokens = transformers.AutoTokenizer.from_pretrained(copy)(
        TEXTS, padding=True, return_tensors="pt"
    )
    states = transformers.AutoModel.from_pretrained(copy)(**tokens).last_hidden_state
    expected = np.tanh(states[:, 0].detach().numpy() @ weight.T + bias)
    expected /= np.linalg.norm(expected, axis=1, keepdims=True)
    assert (Encoder(str(copy)).embed(TEXTS) * expected).sum(axis=1).min() > 0.99


@pytest.mark.parametrize(
    ("mode", "expected"), [("cls", [3, 0]), ("mean", [1.5, 2]), ("max", [3, 4])]
)
def test_pooling_modes(mode, expected, tmp_path):
    Pooling(mode).save(tmp_path)
    [vector] = Pooling.load(tmp_path)(np.array([[[3.0, 0], [0, 4]]]))
    assert vector == pytest.approx(expected / np.linalg.norm(expected))


def test_an_unknown_step_is_refused(copy):
    add_step(copy, "Pooling", {"pooling_mode_lasttoken": True})
    with pytest.raises(ModelError, match=r"its pooling \(lasttoken\) is not supported"):
        Encoder(str(copy))


@pytest.mark.parametrize("use", [Encoder, lambda model: tuned(model, [])])
def test_another_architecture_is_refused_before_its_weights_are_fetched(use, tmp_path, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(ModelError, match="its model_type is t5"):
        use("google/flan-t5-small")
    assert [file.name for file in tmp_path.glob("*/snapshots/*/*")] == ["config.json"]
