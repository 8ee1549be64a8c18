import json
import random
import resource
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

import askalign
from askalign import Aligner, InputError
from askalign.loop.answer_log import AnswerLog
from askalign.questions import Cost
from askalign.schema import Values
from tests.synthetic import Recorder, World, columns

WORLD = World()
ANSWER = '{"askalign": 1, "by": "m", "source": "s0", "targets": ["t0.0"], "verdicts": ["yes"], '


def run(log, budget=20, source=WORLD.source):
    verifier = Recorder(WORLD.truth.__contains__)
    aligner = Aligner(source, WORLD.target, propose=WORLD, answers=log)
    aligner.consult(verifier, budget)
    return verifier, aligner.alignment()


def records(log):
    return [logged.record for logged in AnswerLog(log, WORLD.source, WORLD.target).records]


@pytest.fixture
def log(tmp_path):
    return tmp_path / "new folder" / "answers.jsonl"


def test_each_answer_is_on_disk_before_the_next_is_asked(log):
    counts = []
    aligner = Aligner(WORLD.source, WORLD.target, propose=WORLD, answers=log)
    aligner.consult(Recorder(lambda _: counts.append(len(records(log))) or True), 10)
    assert counts == list(range(10))


def test_a_line_cut_anywhere_loses_only_itself(log):
    run(log, 3)
    whole = log.read_bytes()
    last = whole.rindex(b"\n", 0, -1) + 1
    for cut in [last + 1, last + 5, last + 13, len(whole) - 40, len(whole) - 2]:
        log.write_bytes(whole[:cut])
        verifier, alignment = run(log, 3)
        assert len(verifier.asked) == 1
        assert "cut short" in alignment.notes[0]
        assert log.read_bytes().startswith(whole[:cut])
        assert len(records(log)) == 3


@pytest.mark.parametrize("stump", [b'{"as', b'{"askalign": 1, "by": "\xc3', b'\0\0\0son"}'])
def test_an_answer_appended_to_anothers_stump_is_kept(log, stump):
    run(log, 3)
    *before, last = log.read_bytes().splitlines(keepends=True)
    log.write_bytes(b"".join([*before, stump, last]))
    assert len(records(log)) == 3


def test_a_nearly_full_disk_stops_the_run_before_anything_is_paid_for(log):
    run(log, 3)
    verifier, limits = Recorder(bool), resource.getrlimit(resource.RLIMIT_FSIZE)
    aligner = Aligner(WORLD.source, WORLD.target, propose=WORLD, answers=log)
    resource.setrlimit(resource.RLIMIT_FSIZE, (log.stat().st_size + 500, limits[1]))
    try:
        with pytest.raises(InputError, match="cannot write the answer log"):
            aligner.consult(verifier, 20)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert verifier.asked == []
    assert len(run(log)[0].asked) == 17


def test_an_impossible_confidence_leaves_a_bare_verdict(log):
    run(log, 1)
    log.write_text(log.read_text().replace('"confidences": [null]', '"confidences": [NaN]'))
    assert [record.judgements[0].confidence for record in records(log)] == [None]


def test_runs_that_share_a_log_lose_nothing_and_spend_one_budget(log):
    with ThreadPoolExecutor(3) as pool:
        verifiers = [verifier for verifier, _ in pool.map(run, [log] * 3, [30, 40, 50])]
    assert len(records(log)) == sum(len(verifier.asked) for verifier in verifiers) == 50


def test_another_job_has_another_log():
    first, _ = run(None)
    second, _ = run(None, source=replace(WORLD.source, origin="elsewhere"))
    assert second.asked == first.asked != []


def test_after_a_change_old_answers_are_free_and_stale_ones_unused(log):
    first, _ = run(log)
    stale = first.asked[0][0]
    changed = tuple(replace(e, description="new") if e.id == stale else e for e in WORLD.source)
    second, alignment = run(log, source=replace(WORLD.source, elements=changed))
    assert len(second.asked) == 20
    assert {source for source, _ in set(second.asked) & set(first.asked)} == {stale}
    assert alignment.notes == (f"Since the last run, the source has changed 1 ({stale}).",)


def test_the_log_holds_no_values(log):
    valued = tuple(replace(e, values=Values(("marker-value",))) for e in WORLD.source)
    run(log, source=replace(WORLD.source, elements=valued))
    assert "recorder" in log.read_text()
    assert "marker" not in log.read_text()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,name\n1,x\n", "line 1: not an answer log"),
        ('{"id": 1}\n', "line 1: not an answer log"),
        ('{"askalign": 3}\n', "newer askalign"),
        ('{"askalign": 1, "by": "person"}\n', "line 1: not a valid answer"),
        (ANSWER + '"cost": {"tokens": -5}}\n', "cost is out of range"),
        (ANSWER + '"cost": {"usd": NaN}}\n', "cost is out of range"),
        (ANSWER + '"cost": {"pairs": 1e999}}\n', "cost is out of range"),
    ],
)
def test_another_kind_of_file_is_refused_untouched(tmp_path, content, cause):
    (tmp_path / "log").write_text(content)
    with pytest.raises(InputError, match=cause):
        run(tmp_path / "log")
    assert (tmp_path / "log").read_text() == content


def test_an_unwritable_log_fails_before_any_question(tmp_path):
    (tmp_path / "file").touch()
    verifier = Recorder(bool)
    aligner = Aligner(WORLD.source, WORLD.target, propose=WORLD, answers=tmp_path / "file" / "log")
    with pytest.raises(InputError, match="cannot write the answer log"):
        aligner.consult(verifier, 5)
    assert verifier.asked == []


def test_a_damaged_entry_gives_a_result_or_a_clear_error(log):
    run(log, 2)
    lines, rng = log.read_text().splitlines(), random.Random(0)
    refused = 0
    for _ in range(150):
        entries = [json.loads(line) for line in lines]
        entry = rng.choice(entries)
        odd = [None, 3, "x", [], [[]], {"pairs": "x"}, {"source": 1, "target": 1}, [7], ["yes"] * 2]
        entry[rng.choice(list(entry))] = rng.choice(odd)
        log.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
        try:
            run(log, 2)
        except InputError:
            refused += 1
    assert 0 < refused < 150


def test_a_rejection_outlives_new_versions_of_the_inputs(tmp_path, log):
    known = tmp_path / "known.csv"
    known.write_text("source,target,verdict\nprice,PRICE,no\ncolour,shade,yes\nold,size,yes\n")
    target = columns("b", "price", "shade", "size")
    options = {"verifier": "none", "answers": log}
    askalign.match(columns("a", "price", "colour", "old"), target, known=known, **options)

    later = columns("a2", "price", "colour", "size")
    later = replace(
        later, elements=(replace(later["price"], description="net"), *later.elements[1:])
    )
    alignment = askalign.match(later, target, **options)
    assert {pair[:2] for pair in alignment} == {("colour", "shade"), ("size", "size")}
    assert alignment.notes == (
        "Since the last run, the source has added 1 (size); changed 1 (price); dropped 1 (old).",
        "Decisions kept for elements that are no longer there: old = size.",
        "A name or description has changed since a person decided price = price.",
    )


def test_version_1_opens_whole(tmp_path, tables):
    log = shutil.copy(Path(__file__).parents[1] / "stored" / "answers-v1.jsonl", tmp_path)
    found = [
        one.record for one in AnswerLog(Path(log), *map(askalign.read_schema, tables[:2])).records
    ]
    assert [(r.by, r.source, r.targets, r.judgements[-1][:2], r.cost.tokens) for r in found] == [
        ("local:google/flan-t5-large", "zip", ("PostalCode",), ("yes", 0.91), 21),
        ("openai:m", "tier", ("Currency", "PlanLevel"), ("passed", None), 180),
        ("person", "fax", ("MobilePhone",), ("no", None), 0),
        ("person", "rep", ("AccountManager",), ("unanswered", None), 0),
    ]


def test_a_new_version_is_asked_only_about_what_is_new(tables, tmp_path, log):
    def asked(source):
        verifier = Recorder(lambda pair: pair in true)
        askalign.match(source, tables[1], verifier=verifier, answers=log)
        return {source for source, _ in verifier.asked}

    true = {row[:2] for row in askalign.read_mapping(tables[2])} | {("money", "Currency")}
    header, *rows = tables[0].read_text().splitlines()
    (tmp_path / "v2.csv").write_text(
        "\n".join([f"{header},money", *(f"{row},EUR" for row in rows)])
    )
    assert len(asked(tables[0])) > 3
    assert asked(tmp_path / "v2.csv") == {"money"}
    assert asked(tmp_path / "v2.csv") == set()


def test_a_version_1_review_sheet_opens_whole():
    rows = askalign.read_mapping(Path(__file__).parents[1] / "stored" / "review-v1.xlsx")
    assert [row[:3] for row in rows] == [("=a", "x", True), ("b", "y", False), ("c", "z", None)]


def test_version_2_opens_whole(tmp_path, tables):
    log = shutil.copy(Path(__file__).parents[1] / "stored" / "answers-v2.jsonl", tmp_path)
    alignment = Aligner(*tables[:2], answers=log).alignment()
    said = {(one.by, one.source, one.target): one.judgement for one in alignment.exchanges}
    assert said["chat", "zip", "PostalCode"] == ("yes", 0.97, "exact")
    assert said["chat", "tier", "Currency"] == ("no", 0.9, "exact")
    assert said["person", "town", "City"] == ("yes", None, "broader")
    assert {("chat", "fax", ""), ("person", "rep", "AccountManager"), ("person", "rep", "")} < {
        *said
    }
    assert alignment.comments == {("town", "City"): "villages too"}
    assert records(Path(log))[-1] == ("openai:m", Cost(14, 2000))
