import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from distributed import Client, KilledWorker

from askalign import Aligner
from askalign.batch import Settings, read_jobs, run
from askalign.errors import AskalignError, InputError
from askalign.executors import Processes, cause_of
from askalign.readers import read_mapping
from tests.fake_endpoint import FakeEndpoint, error

QUIET = Settings({"verifier": "none"})


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch, tables):
    monkeypatch.chdir(tmp_path)
    for name in "abcd":
        shutil.copyfile(tables[0], f"{name}.csv")
    shutil.copyfile(tables[1], "to.csv")


def table(*rows, header="source,target,output"):
    Path("jobs.csv").write_text("\n".join([header, *rows, ""]))
    return "jobs.csv"


def states(settings=QUIET):
    with ThreadPoolExecutor(1) as executor:
        outcomes = run(read_jobs("jobs.csv"), settings, executor)
        return {Path(outcome.job.outputs[0]).stem: outcome.state for outcome in outcomes}


def test_a_failed_job_stops_no_other(cli):
    table("gone.csv,to.csv,out/x.tsv", "a.csv,to.csv,out/a.tsv", "a.csv,to.csv,out/a.json")
    done = cli("batch", "jobs.csv", "--verifier", "none")
    assert done.returncode == 1
    assert f"failed   out/x.tsv: {Path('gone.csv').resolve()}: no such file" in done.stdout
    assert done.stdout.endswith("1 done, 0 skipped, 1 failed.\n")
    for output in ("out/a.tsv", "out/a.json"):
        assert ("e_mail", "EmailAddress") in [row[:2] for row in read_mapping(output)]


def test_a_second_run_skips_what_has_not_changed():
    Path("folder").mkdir()
    Path("c.csv").rename("folder/c.csv")
    Path("known.csv").write_text("source,target,verdict\ne_mail,EmailAddress,no\n")
    rows = ["a.csv,to.csv,a.tsv,", "b.csv,to.csv,b.tsv,", "folder,to.csv,c.tsv,"]
    table(*rows, "d.csv,to.csv,d.tsv,known.csv", header="Source, Target, OUTPUT, known")
    assert states() == dict.fromkeys("abcd", "done")
    assert ("e_mail", "EmailAddress") not in [row[:2] for row in read_mapping("d.tsv")]
    assert states() == dict.fromkeys("abcd", "skipped")
    for name in ("b.csv", "folder/c.csv", "known.csv"):
        os.utime(name, (time.time() + 1,) * 2)
    assert states() == {"a": "skipped"} | dict.fromkeys("bcd", "done")


def test_other_options_a_new_decision_or_a_database_make_a_job_run_again():
    with closing(sqlite3.connect("to.db")) as database:
        database.execute("create table t (email text)")
    table("a.csv,to.csv,a.tsv", "b.csv,sqlite:///to.db,b.tsv")
    assert states() == {"a": "done", "b": "done"}
    assert states() == {"a": "skipped", "b": "done"}
    table("a.csv,to.csv,a.tsv")
    aligner = Aligner("a.csv", "to.csv")
    aligner.tell(aligner.ask()[0], True)
    assert states() == {"a": "done"}
    assert "person" in Path("a.tsv").read_text()
    assert states(QUIET._replace(all=True)) == {"a": "done"}
    assert states(QUIET._replace(all=True)) == {"a": "skipped"}


def test_a_job_whose_verifier_gives_out_is_not_finished():
    table("a.csv,to.csv,a.tsv")
    with FakeEndpoint("vllm") as server:
        server.script.append(error(401, "bad key"))
        settings = Settings({"verifier": "openai:model", "base_url": server.url, "budget": 2})
        assert states(settings) == {"a": "failed"}
        assert states(settings) == {"a": "done"}


def test_a_job_taken_up_elsewhere_uses_the_first_log_or_does_not_run(state, tmp_path, monkeypatch):
    table("a.csv,to.csv,a.tsv")
    with FakeEndpoint("vllm", script=[error(401, "bad key")]) as server:
        settings = Settings({"verifier": "openai:model", "base_url": server.url, "budget": 2})
        assert states(settings) == {"a": "failed"}
        monkeypatch.setenv("ASKALIGN_STATE", str(tmp_path / "second"))
        # As on a machine that does not share the first one's disk.
        away, sent = state.rename(tmp_path / "away"), len(server.requests)
        with ThreadPoolExecutor(1) as executor:
            [outcome] = run(read_jobs("jobs.csv"), settings, executor)
        assert "this worker cannot see them" in outcome.detail
        assert len(server.requests) == sent
        away.rename(state)
        assert states(settings) == {"a": "done"}
    assert [len(list(folder.glob("*.jsonl"))) for folder in (state, tmp_path / "second")] == [1, 0]
    assert [*state.glob("*.claim"), *tmp_path.glob(".*.claim")] == []


def test_a_row_says_how_to_read_its_inputs():
    Path("a.csv").write_text("Exported today\n\ne_mail|zip\na@b.org|12345\n")
    header = "source,target,output,Source Header,source_separator"
    table("a.csv,to.csv,a.tsv,3,bar", header=header)
    assert states() == {"a": "done"}
    assert ("e_mail", "EmailAddress") in [row[:2] for row in read_mapping("a.tsv")]
    with pytest.raises(InputError, match="job 1: top in the column source_header"):
        read_jobs(table("a.csv,to.csv,a.tsv,top,", header=header))


def test_a_job_that_kills_its_workers_is_explained():
    assert "died, perhaps for lack of memory" in cause_of(KilledWorker("run_job", None, 3))


def test_paths_count_from_the_table(monkeypatch, tmp_path):
    table("a.csv,sqlite:///to.db,out/a.tsv")
    monkeypatch.chdir(tmp_path.parent)
    (job,) = read_jobs(tmp_path / "jobs.csv")
    assert (str(job.source), str(job.target)) == (str(tmp_path / "a.csv"), "sqlite:///to.db")
    assert job.outputs == (str(tmp_path / "out/a.tsv"),)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["source,target", "a.csv,to.csv"], "needs a header"),
        (["source,target,output"], "lists no jobs"),
        (["source,target,output", "a.csv,to.csv,"], "job 1 has no output"),
        (["source,target,output", "a.csv,to.csv,b.csv", "b.csv,to.csv,x.tsv"], "also an input"),
        (["source,target,output", "a.csv,to.csv,jobs.csv"], "also an input"),
        (["source,target,output", "a.csv,to.csv,x.tsv", "b.csv,to.csv,./x.tsv"], "another row"),
        (["source,target,output,known", "a.csv,to.csv,x.tsv,k", "a.csv,to.csv,y.tsv,"], "one log"),
    ],
)
def test_a_bad_table_is_refused(lines, message):
    with pytest.raises(InputError, match=message):
        read_jobs(table(*lines[1:], header=lines[0]))


def test_a_process_that_dies_is_replaced_and_then_loads_its_model_once():
    jobs = read_jobs(table("a.csv,to.csv,a.tsv", "b.csv,to.csv,b.tsv"))
    with Processes(1) as executor:
        death = executor.submit(os._exit, 1)
        assert [outcome.state for outcome in run(jobs, QUIET, executor)] == ["done", "done"]
        loads = "__import__('sys').modules['askalign.models.encoder'].load_encoder.cache_info()[:2]"
        reused, loaded = executor.submit(eval, loads).result()
    assert loaded == 1
    assert reused
    with pytest.raises(AskalignError, match="its process died"):
        death.result()


def until(condition):
    for _ in range(1800):
        if found := condition():
            return found
        time.sleep(0.05)
    pytest.fail("waited in vain")


@pytest.fixture
def start():
    processes = []

    def start(*words, **options):
        processes.append(subprocess.Popen([sys.executable, "-m", *words], **options))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


def test_a_cluster_outlives_a_worker_killed_in_mid_job(start):
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", "scheduler.json"]
    start("dask", "scheduler", "--port", "0", *local)
    # In another folder, as on another machine.
    Path("elsewhere").mkdir()
    local[-1] = str(Path("scheduler.json").resolve())
    manual = (Path(__file__).parents[1] / "docs/batch.md").read_text()
    documented = re.search(r"dask worker \S+ ([^#\n]*)", manual)[1].split()
    workers = [
        start("dask", "worker", *documented, "--no-nanny", *local, cwd="elsewhere")
        for _ in range(2)
    ]
    told = Path("scheduler.json")
    address = json.loads(until(lambda: told.exists() and told.read_text()))["address"]

    waiting, killed = [], threading.Event()

    def judge(source, candidate):
        waiting.append(source)
        killed.wait(100)
        return 0.5

    table(*(f"{name}.csv,to.csv,out/{name}.json" for name in "abcd"))
    with FakeEndpoint("vllm", judge=judge) as server:
        asking = ["--verifier", "openai:model", "--base-url", server.url, "--budget", "2"]
        words = ["askalign", "batch", "jobs.csv", "--scheduler", address, *asking]
        batch = start(*words, stdout=subprocess.PIPE, text=True)
        # A job's first question goes alone, so two mean that both workers are in mid-job.
        until(lambda: len(waiting) == 2 or batch.poll() is not None)
        assert len(waiting) == 2
        with Client(address, set_as_default=False) as client:
            limits = [one["memory_limit"] for one in client.scheduler_info()["workers"].values()]
        assert limits == [0, 0]
        workers[0].kill()
        killed.set()
        printed = batch.communicate(timeout=100)[0]
    assert batch.returncode == 0
    assert printed.endswith("4 done, 0 skipped, 0 failed.\n")
    spent = [json.loads(Path(f"out/{name}.json").read_text())["spending"] for name in "abcd"]
    # The killed job had sent its whole budget, so the worker that took it up sent nothing.
    assert sorted(spending["answered"] for (spending,) in spent) == [0, 2, 2, 2]
    assert len(server.billed) == 4
