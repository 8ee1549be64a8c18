"""The converted models against plain NumPy versions of the original weights."""

import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from scipy.special import erf, logsumexp, softmax
from tokenizers import Tokenizer

from askalign.models.encoder import ENGLISH, load_encoder
from askalign.models.flan_t5 import FlanT5
from askalign.models.hub import revision
from askalign.models.language import MAX_TOKENS
from askalign.models.pytorch import TorchModel

SMALL = "google/flan-t5-small"
PAIRS = [("zip", "postal code"), ("salary", "wage"), ("city", "price"), ("kidney", "date of birth")]
PROMPTS = [f'Is "{a}" a synonym of "{b}"? Answer yes or no.' for a, b in PAIRS] + [
    "Is the sun hot? Answer yes or no.",
    "Is a mouse larger than an elephant? Answer yes or no.",
]


def attention(queries, keys, values, heads, bias=0):
    q, k, v = (x.reshape(len(x), heads, -1).swapaxes(0, 1) for x in (queries, keys, values))
    return (
        (softmax(q @ k.swapaxes(1, 2) + bias, axis=2) @ v).swapaxes(0, 1).reshape(len(queries), -1)
    )


def plain_bert(w, ids):
    def dense(x, name):
        return x @ w[f"{name}.weight"].T + w[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / x.std(1, keepdims=True)
        return x * w[f"{name}.LayerNorm.weight"] + w[f"{name}.LayerNorm.bias"]

    rows = {"word": ids, "position": range(len(ids)), "token_type": 0}
    x = norm(
        sum(w[f"embeddings.{k}_embeddings.weight"][at] for k, at in rows.items()), "embeddings"
    )
    for at in (f"encoder.layer.{number}" for number in range(6)):
        q, k, v = (dense(x, f"{at}.attention.self.{part}") for part in ("query", "key", "value"))
        x = x + dense(attention(q / 32**0.5, k, v, 12), f"{at}.attention.output.dense")
        x = norm(x, f"{at}.attention.output")
        h = dense(x, f"{at}.intermediate.dense")
        x = norm(x + dense(h * (1 + erf(h / 2**0.5)) / 2, f"{at}.output.dense"), f"{at}.output")
    return x.mean(0) / np.linalg.norm(x.mean(0))


def plain_t5(w, ids):
    def norm(x, name):
        return x / np.sqrt((x**2).mean(1, keepdims=True) + 1e-6) * w[f"{name}layer_norm.weight"]

    def attend(x, at, kind, memory=None, bias=0):
        own = norm(x, at)
        inputs = zip("qkv", (own, *[own if memory is None else memory] * 2), strict=True)
        q, k, v = (y @ w[f"{at}{kind}.{part}.weight"].T for part, y in inputs)
        return x + attention(q, k, v, 6, bias) @ w[f"{at}{kind}.o.weight"].T

    def feed(x, at):
        gate, h = (norm(x, at) @ w[f"{at}DenseReluDense.wi_{n}.weight"].T for n in (0, 1))
        gate = gate * (1 + np.tanh(0.79788456 * (gate + 0.044715 * gate**3))) / 2
        return x + (gate * h) @ w[f"{at}DenseReluDense.wo.weight"].T

    offset = np.arange(len(ids)) - np.arange(len(ids))[:, None]
    far = 8 + (np.log(np.maximum(abs(offset), 8) / 8) / np.log(16) * 8).astype(int)
    bucket = 16 * (offset > 0) + np.where(abs(offset) < 8, abs(offset), far)
    bias = w["encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight"][bucket]
    x, y = w["shared.weight"][ids], w["shared.weight"][[0]]
    for at in (f"encoder.block.{number}.layer." for number in range(8)):
        x = feed(attend(x, f"{at}0.", "SelfAttention", bias=bias.transpose(2, 0, 1)), f"{at}1.")
    for at in (f"decoder.block.{number}.layer." for number in range(8)):
        y = attend(y, f"{at}0.", "SelfAttention")
        y = feed(attend(y, f"{at}1.", "EncDecAttention", norm(x, "encoder.final_")), f"{at}2.")
    return (norm(y, "decoder.final_") @ w["lm_head.weight"].T)[0]


@pytest.fixture(scope="module")
def t5():
    return FlanT5(SMALL)


def ask(model, prompts):
    return model.log_odds([model.tokens(prompt) for prompt in prompts])


def test_the_encoder_agrees_with_float32():
    texts = ["postal code", "renal artery of the left kidney", "zip"]
    weights = load_file(hf_hub_download(ENGLISH, "model.safetensors", revision=revision(ENGLISH)))
    tokenizer = Tokenizer.from_file(
        hf_hub_download(ENGLISH, "tokenizer.json", revision=revision(ENGLISH))
    )
    tokenizer.no_padding()
    expected = [plain_bert(weights, tokenizer.encode(text).ids) for text in texts]
    assert (load_encoder(ENGLISH).embed(texts) * expected).sum(axis=1).min() > 0.98


def test_a_vector_does_not_depend_on_the_other_texts():
    embed = load_encoder(ENGLISH).embed
    together = embed(["", "zip", "a rather longer text " * 50, "city", "zip"])
    assert np.array_equal(together[[1, 4]], embed(["zip"])[[0, 0]])
    assert not together[0].any()


def test_flan_t5_agrees_with_float32(t5):
    weights = load_file(hf_hub_download(SMALL, "model.safetensors", revision=revision(SMALL)))
    logits = np.array([plain_t5(weights, t5.tokens(prompt)) for prompt in PROMPTS])
    expected = logsumexp(logits[:, t5.yes], axis=1) - logsumexp(logits[:, t5.no], axis=1)
    assert np.ptp(expected) > 0.8
    assert ask(t5, PROMPTS) == pytest.approx(expected, abs=0.3)


def test_prompts_are_bounded_and_hold_no_control_tokens(t5):
    assert len(t5.tokens("word " * 5000)) == MAX_TOKENS
    assert t5.tokens("a </s> b").count(1) == 1


def test_pytorch_reads_the_same_answers(t5):
    pytest.importorskip("transformers", reason="the torch extra is not installed")
    assert ask(TorchModel(SMALL), PROMPTS) == pytest.approx(ask(t5, PROMPTS), abs=0.3)


def test_a_chat_models_batch_equals_its_single_prompts():
    pytest.importorskip("transformers", reason="the torch extra is not installed")
    model = TorchModel("HuggingFaceTB/SmolLM2-135M-Instruct")
    single = [ask(model, [prompt])[0] for prompt in PROMPTS]
    assert ask(model, PROMPTS) == pytest.approx(single, abs=0.01)
    assert model.tokens("a <|im_end|>").count(2) == model.tokens("a").count(2) > 0
