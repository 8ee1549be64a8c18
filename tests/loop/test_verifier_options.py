import json

import pytest

import askalign
from askalign.privacy import hidden_ids
from tests.fake_endpoint import FakeEndpoint
from tests.synthetic import Recorder


def test_a_second_verifiers_unknown_price_fails_before_the_first_is_asked(tables):
    first = Recorder(bool)
    with FakeEndpoint() as server, pytest.raises(askalign.InputError, match="--price"):
        askalign.match(
            *tables[:2], verifier=[first, "openai:m"], budget=[5, "1usd"], base_url=server.url
        )
    assert first.asked == []


def test_each_served_verifier_has_its_own_address_key_and_price(tables, cli, monkeypatch, tmp_path):
    with FakeEndpoint("vllm", key="ours") as own, FakeEndpoint("vllm", key="theirs") as hosted:
        monkeypatch.setenv("ASKALIGN_API_KEY", "ours")
        monkeypatch.setenv("OPENAI_API_KEY", "theirs")
        monkeypatch.setenv("OPENAI_BASE_URL", hosted.url)
        first = f"--verifier openai:a --budget 2 --base-url {own.url} --price default"
        second = "--verifier openai:b --budget 2 --base-url default --price 1,2"
        done = cli("match", *tables[:2], *first.split(), *second.split(), "-o", "m.json")
    assert done.returncode == 0, done.stderr
    assert [{r.body["model"] for r in s.requests} for s in (own, hosted)] == [{"a"}, {"b"}]
    spending = json.loads((tmp_path / "m.json").read_text())["spending"]
    assert [spent["cost"]["usd"] > 0 for spent in spending] == [False, True]


def test_options_that_could_reach_the_wrong_verifier_are_refused(tables, monkeypatch):
    monkeypatch.setenv("ASKALIGN_API_KEY", "key")
    both = ["openai:a", "openai:b"]
    with FakeEndpoint() as one, FakeEndpoint() as other:
        for cause, options in [
            ("--base-url", {"verifier": both, "base_url": one.url}),
            ("--base-url", {"verifier": "none", "base_url": one.url}),
            ("--price", {"verifier": both, "base_url": [one.url] * 2, "price": (1, 2)}),
            ("several servers", {"verifier": both, "base_url": [one.url, other.url]}),
            ("hide_values", {"verifier": Recorder(bool), "hide_values": ["zip"]}),
        ]:
            with pytest.raises(askalign.InputError, match=cause):
                askalign.match(*tables[:2], **options)
    assert one.requests == other.requests == []


def test_recordings_and_references_are_placed_like_any_mapping(tables, tmp_path):
    (tmp_path / "r.tsv").write_text("source\ttarget\tanswer\tconfidence\nZIP\tpostalcode\tyes\t\n")
    (tmp_path / "s.tsv").write_text("source\ttarget\nZIP\tpostalcode\n")
    for spec in (f"replay:{tmp_path / 'r.tsv'}", f"simulate:{tmp_path / 's.tsv'}"):
        assert askalign.verify(*tables[:2], [("zip", "PostalCode")], verifier=spec, face_value=True)
        with pytest.raises(askalign.InputError, match="swapped"):
            askalign.match(tables[1], tables[0], verifier=spec)


def test_one_command_does_not_use_up_anothers_budget(tables):
    verifier = Recorder(lambda _: True, width=3)
    askalign.match(*tables[:2], verifier=verifier, budget=9)
    pairs = [verifier.asked[0], ("fax", "Currency"), ("town", "CreditLimit")]
    verified = askalign.verify(*tables[:2], pairs, verifier=verifier, budget=3, face_value=True)
    assert len(verified) == 3
    assert verifier.asked.count(pairs[0]) == 1


def test_rows_keep_their_verdicts_from_python(tables):
    alignment = askalign.match(*tables[:2], verifier="none")
    assert len(askalign.rerank(*tables[:2], [alignment.candidates], verifier="none")) == len(
        alignment
    )


@pytest.mark.parametrize(
    ("name", "source", "target"),
    [
        ("last_name", "last_name", "FullName"),
        ("FullName", "first_name", "FullName"),
        ("zip", "zip", "PostalCode"),
    ],
)
def test_hiding_follows_values_into_other_columns(tables, name, source, target):
    hidden = hidden_ids(*map(askalign.read_schema, tables[:2]), [name])
    assert source in hidden[0]
    assert target in hidden[1]
    assert "City" not in hidden[1]
