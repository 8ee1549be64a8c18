"""Verifiers' part in a plan: value maps and proposed expressions."""

from pathlib import Path

import pytest

from askalign.loading.planning import write_plan
from askalign.loop.options import JobOptions
from tests.fake_endpoint import FakeEndpoint

STATUS = "x TEXT CHECK (x IN ('cancelled', 'delivered', 'pending', 'returned'))"
MEANT = {"storniert": "cancelled", "zugestellt": "delivered", "offen": "pending"}


def plan_with(drafted, server, **options):
    given = JobOptions(verifier="openai:model", base_url=server.url, **options)
    return write_plan(drafted.alignment(), Path("plan.yaml"), given, source=drafted.source)


def knowing(source, candidate):
    return 0.99 if MEANT.get(source) == candidate else 0.01


def test_a_verifier_maps_values_once(job):
    drafted = job({"v": [*MEANT], "w": "abc"}, STATUS, "v=x")
    with FakeEndpoint("vllm", judge=knowing) as server:
        plan_with(drafted, server, share_values=True)
        assert drafted.column() == [*MEANT.values()]
        assert "model" in drafted.fill("x").proposed_by
        asked = len(server.requests)
        plan_with(drafted, server, share_values=True)
        assert len(server.requests) == asked


@pytest.mark.parametrize(
    "options",
    [{}, {"share_values": True, "budget": "0"}],
)
def test_values_stay_here_unless_shared_and_paid_for(job, options):
    drafted = job({"v": [*MEANT], "w": "abc"}, STATUS, "v=x")
    with FakeEndpoint("vllm", judge=knowing) as server:
        lines = plan_with(drafted, server, **options)
    assert not server.requests
    assert "  t.x: What does 'offen' become?" in lines


def test_hidden_values_reach_neither_a_server_nor_the_plan(job):
    drafted = job({"v": [*MEANT], "w": "abc"}, STATUS, "v=x")
    Path("plan.yaml").unlink()
    with FakeEndpoint("vllm", judge=knowing) as server:
        plan_with(drafted, server, share_values=True, hide_values=["v"])
    assert not server.requests
    assert "offen" not in Path("plan.yaml").read_text()


def test_an_edit_that_the_mapping_has_left_behind_is_named(job):
    drafted = job({"v": "a", "w": "b"}, "x TEXT", "v=x").edit("x: v", "x: upper(v)")
    drafted.pairs = [("w", "t.x")]
    lines = write_plan(drafted.alignment(), Path("plan.yaml"), JobOptions(verifier="none"))
    assert lines == ["plan.yaml: t.x stays as edited; the mapping has w"]


def test_the_matchers_alone_give_a_hint(job):
    drafted = job({"v": ["Canceled", "pending"], "w": "ab"}, STATUS, "v=x")
    write_plan(drafted.alignment(), Path("plan.yaml"), JobOptions(verifier="none"))
    assert "Canceled: ???  # perhaps cancelled" in Path("plan.yaml").read_text()


def test_a_value_beyond_the_sample_gets_into_the_map(job):
    drafted = job({"v": ["Pending"] * 30_000 + ["Returned"], "w": "a" * 30_001}, STATUS, "v=x")
    assert "Returned" not in drafted.fill("x").values
    write_plan(
        drafted.alignment(), Path("plan.yaml"), JobOptions(verifier="none"), source="src.csv"
    )
    assert drafted.fill("x").values == {"Pending": "pending", "Returned": "returned"}


@pytest.mark.parametrize(
    ("reply", "kept"),
    [
        ("```sql\nregexp_extract(v, '[0-9]+')\n```", True),
        ("v || '0'", False),
        ("try_cast(right(v, 2) AS int)", False),
        ("7", False),
        ("(SELECT 1)", False),
        ("UNKNOWN", False),
    ],
)
def test_a_proposal_is_kept_only_if_it_runs_and_fits(job, reply, kept):
    drafted = job(
        {"v": ["room 12", "suite 7"], "d": ["03/04/2020"] * 2}, "x INT, y DATE", "v=x, d=y"
    )
    with FakeEndpoint("vllm", script=[reply]) as server:
        plan_with(drafted, server)
    # Nobody is asked what only the source's owner knows, and no value is sent.
    assert len(server.requests) == 1
    assert "suite" not in str(server.requests)
    assert bool(drafted.fill("x").proposed_by) == kept
    assert [item.column for item in drafted.plan.open_items] == (["y"] if kept else ["x", "y"])
    if kept:
        assert drafted.settle("day first").column() == ["12", "7"]
