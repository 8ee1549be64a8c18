import csv
import json
import os
import re
import signal
import subprocess
import sys
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest

import askalign
from askalign.cli.summary import show_pairs
from tests.fake_endpoint import HANG, FakeEndpoint, error

SMALL = "local:google/flan-t5-small"
CLOSED = ("--prompt", "semantic")
NONE = ("--verifier", "none")


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def answers(log):
    entries = map(json.loads, log.read_text().splitlines()) if log.exists() else []
    return [entry for entry in entries if "verdicts" in entry]


def test_the_main_job_with_a_real_model(cli, tables, tmp_path):
    job = ("match", *tables[:2], "--verifier", SMALL, "--answers", "log.jsonl")
    first = cli(*job, "-o", "new folder/first.tsv")
    assert first.returncode == 0, first.stderr
    assert "Unmatched in billing.csv" in first.stdout
    asked = answers(tmp_path / "log.jsonl")
    assert asked
    assert f"judged {len(asked)} pair" in first.stdout

    # Once the models are stored, the hub is not needed.
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")}
    again = cli(*job, "-o", "again.tsv", env=offline)
    assert f"{len(asked)} from the log" in again.stdout
    assert answers(tmp_path / "log.jsonl") == asked
    result = rows(tmp_path / "again.tsv")
    assert result == rows(tmp_path / "new folder" / "first.tsv")
    assert list(result[0])[:4] == ["source", "target", "probability", "chosen"]
    scores = dict(
        line.rsplit(None, 1) for line in cli("evaluate", "again.tsv", tables[2]).stdout.splitlines()
    )
    assert float(scores["F1"]) > 0.7


def test_a_model_that_cannot_be_had_says_what_to_do(cli, tables, tmp_path):
    empty = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path), "ASKALIGN_CACHE": str(tmp_path)}
    (tmp_path / "pairs.csv").write_text("source,target\nzip,City\n")
    done = cli("verify", *tables[:2], "pairs.csv", "--face-value", env=os.environ | empty)
    assert done.returncode == 1
    assert "cannot get the model google/flan-t5" in done.stderr
    assert "--verifier none" in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gone.csv", None, "no such file"),
        ("empty.csv", b"", "empty"),
        ("binary.csv", bytes(range(256)) * 20, "binary"),
        ("cut.csv", b'a,b\n1,"unfinished', "quote"),
        ("cut.ttl", b"@prefix : <http://x/> .\n:a a ", "line 2"),
    ],
)
def test_bad_input_exits_2_with_one_message(cli, tables, tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    done = cli("match", name, tables[1])
    (message,) = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (2, "")
    assert name in message
    assert cause in message.lower()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--budget", "lots"], "50000tokens"),
        (["--verifier", "gpt"], "unknown verifier"),
        (["--verifier", "local", "--verifier", "openai:m", "--budget", "5"], "its own --budget"),
        (["--cardinality", "some"], "one-to-one"),
        (["-o", "out.doc"], ".tsv"),
        (["--hide-values", "nmae"], "nmae"),
    ],
)
def test_bad_options_exit_2(cli, tables, words, cause):
    done = cli("match", *tables[:2], *words)
    assert done.returncode == 2
    assert cause in done.stderr


def test_inspect_shows_names_as_text(cli, tmp_path):
    (tmp_path / "t.csv").write_text("id,[bold]x\u009b31m\n1,a\n2,b\n", encoding="utf-8")
    shown = cli("inspect", "t.csv").stdout
    assert "2 columns" in shown
    assert "[bold]x\\x9b31m" in shown


def test_rerank_writes_the_best_result_and_the_ranking(cli, tables, tmp_path):
    (tmp_path / "a.csv").write_text("source,target\nzip,City\ntown,PostalCode\n")
    (tmp_path / "b.csv").write_text("source,target\nzip,PostalCode\ntown,City\n")
    options = ["--prior", "0.7,0.3", "--verifier", f"simulate:{tables[2]}", "--ranking", "r.tsv"]
    done = cli("rerank", *tables[:2], "./a.csv", "b.csv", *options, "-o", "best.tsv")
    assert "entropy" in done.stdout
    assert [row["result"] for row in rows(tmp_path / "r.tsv")] == ["b.csv", "./a.csv"]
    assert {row["target"] for row in rows(tmp_path / "best.tsv") if row["source"] == "zip"} == {
        "PostalCode"
    }


def test_an_audit_lists_the_most_doubtful_first(cli, tables, tmp_path):
    (tmp_path / "m.csv").write_text("source,target\ne_mail,EmailAddress\nfax,City\n")
    done = cli("verify", *tables[:2], "m.csv", *NONE, "-o", "audit.tsv")
    assert done.stdout.splitlines()[1].split()[:2] == ["fax", "City"]
    assert [row["chosen"] for row in rows(tmp_path / "audit.tsv")] == ["true", "false"]


def test_our_own_output_is_nobodys_decision(cli, tables):
    cli("match", *tables[:2], *NONE, "-o", "m.tsv")
    done = cli("match", *tables[:2], *NONE, "--known", "m.tsv")
    assert "took 0 decisions" in done.stderr
    assert "person" not in done.stdout


def served(server, tables, *words):
    return ["match", *tables[:2], "--verifier", "openai:m", "--base-url", server.url, *words]


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_run_resumes_without_asking_twice(cli, tables, tmp_path, stop):
    log = tmp_path / "log.jsonl"
    with FakeEndpoint("ollama", script=[None] * 3 + [HANG] * 100) as server:
        job = served(server, tables, "--answers", log, *CLOSED)
        process = subprocess.Popen([sys.executable, "-m", "askalign", *job], stderr=subprocess.PIPE)
        while len(answers(log)) < 3 and process.poll() is None:
            time.sleep(0.05)
        process.send_signal(stop)
        said = process.communicate()[1]
        assert process.returncode != 0
        assert stop == signal.SIGKILL or b"the same command resumes" in said
        server.script.clear()
        kept, before = answers(log), len(server.billed)
        assert cli(*job).returncode == 0
    pairs = [(answer["source"], target) for answer in answers(log) for target in answer["targets"]]
    assert answers(log)[:3] == kept
    assert len(set(pairs)) == len(pairs)
    assert len(server.billed) - before == len(answers(log)) - 3 > 0


def test_a_request_in_flight_at_a_kill_is_not_sent_again_past_the_budget(cli, tables):
    with FakeEndpoint("ollama", script=[HANG] * 100) as server:
        job = served(server, tables, "--budget", "10")
        process = subprocess.Popen([sys.executable, "-m", "askalign", *job])
        while not server.script.count(HANG) < 100 and process.poll() is None:
            time.sleep(0.05)
        process.kill()
        process.wait()
        server.script.clear()
        sent, done = len(server.requests), cli(*job)
        assert len(server.requests) == sent
    assert "up to 10 pairs more, which count as spent" in done.stderr


def test_a_spent_quota_writes_the_best_so_far_and_fails(cli, tables, tmp_path):
    broke = error(429, "You exceeded your quota.", type="insufficient_quota")
    with FakeEndpoint("ollama", script=[None] + [broke] * 100) as server:
        done = cli(*served(server, tables, "-o", "m.json", *CLOSED))
    assert done.returncode == 1
    assert "quota" in done.stderr
    assert json.loads((tmp_path / "m.json").read_text())["spending"][0]["cost"]["pairs"] == 1


def test_a_dry_run_sends_and_writes_nothing(cli, tables, tmp_path):
    with FakeEndpoint() as server:
        done = cli(*served(server, tables, "--dry-run", "--price", "1,2", "-o", "m.tsv"))
    assert (server.requests, list(tmp_path.iterdir())) == ([], [])
    assert "prompt 1" in done.stdout
    assert re.search(r"at most 14 pairs or [\d,]+ tokens or \$0\.", done.stdout)


@pytest.mark.parametrize(
    ("words", "sent"),
    [([], False), (["--share-values"], True), (["--share-values", "--hide-values", "TOWN"], False)],
)
def test_values_reach_a_server_only_when_shared(cli, tables, tmp_path, words, sent):
    (tmp_path / "pairs.csv").write_text("source,target\ntown,City\nzip,City\n")
    with FakeEndpoint("ollama") as server:
        cli("verify", *served(server, tables, "pairs.csv", "--face-value", *words)[1:])
    assert len(server.billed) == 2
    assert ("austin" in json.dumps([request.body for request in server.requests]).lower()) is sent


def test_an_unwritable_output_fails_before_any_question(cli, tables, tmp_path):
    (tmp_path / "file").touch()
    with FakeEndpoint() as server:
        done = cli(*served(server, tables, "-o", "file/m.tsv"))
    assert (done.returncode, server.requests) == (2, [])


def test_plausible_pairs_of_leftovers_are_named(cli, tables, tmp_path):
    shown = cli("match", *tables[:2], *NONE, "--all", "-o", "all.tsv").stdout
    pairs = rows(tmp_path / "all.tsv")
    taken = {row[end] for row in pairs if row["chosen"] == "true" for end in ("source", "target")}
    (line,) = [line for line in shown.splitlines() if line.startswith("Not chosen, but possible")]
    for row in pairs:
        plausible = float(row["probability"]) >= 0.2
        left_over = taken.isdisjoint([row["source"], row["target"]])
        assert (f"{row['source']} = {row['target']} (" in line) == (plausible and left_over)


def test_a_result_of_only_unlikely_pairs_comes_with_a_warning(tables, capsys):
    alignment = askalign.match(*tables[:2], verifier="none", answers=False)
    halved = [pair._replace(probability=pair.probability * 0.49) for pair in alignment.candidates]
    for result, warned in ((alignment, False), (replace(alignment, candidates=halved), True)):
        show_pairs(result, SimpleNamespace(all=False, output=()))
        assert ("No pair is likelier than not" in capsys.readouterr().out) == warned


def test_ranking_is_scored_only_where_there_are_rivals(cli, tmp_path):
    (tmp_path / "true.csv").write_text("source,target\na,x\n")
    (tmp_path / "one.csv").write_text("source,target,score\na,y,0.9\n")
    (tmp_path / "two.csv").write_text("source,target,score\na,y,0.9\na,x,0.8\n")
    assert "MRR" not in cli("evaluate", "one.csv", "true.csv").stdout
    assert "MRR                0.500" in cli("evaluate", "two.csv", "true.csv").stdout


def test_unrelated_tables_say_so_and_required_columns_come_first(cli, tmp_path):
    (tmp_path / "birds.csv").write_text("species,wingspan\nheron,185\nwren,15\n")
    (tmp_path / "t.sql").write_text("CREATE TABLE invoice (due DATE, vat_payable TEXT NOT NULL);")
    shown = cli("match", "birds.csv", "t.sql", *NONE).stdout
    assert "No matches" in shown
    assert "Unmatched in t.sql: invoice.vat_payable (required), invoice.due" in shown


@pytest.mark.parametrize(
    "words",
    [
        ["--answers", "x.tsv", "--ranking", "x.tsv"],
        ["-o", "x.tsv", "--ranking", "./x.tsv"],
        ["--answers", "x.json", "-o", "x.json"],
        ["--known", "x.csv", "-o", "x.csv"],
        ["--verifier", "replay:x.tsv", "-o", "x.tsv"],
    ],
)
def test_no_output_replaces_another_file_of_the_job(cli, tables, words):
    done = cli("rerank", *tables[:2], *words)
    assert done.returncode == 2
    assert "overwritten" in done.stderr
