"""What needs no browser: who is let in, bad requests, stale tabs, hidden values, the command."""

import json
import os
import re
import signal
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from askalign.plans.file import read_plan
from askalign.review.plan import plan_path
from tests.pages.jobs import crm_job, logged, orders_job


def send(url, name="", body=None, **headers):
    """A GET or, given a body, a POST as the page would send it. Headers of None are left out."""
    address = urlsplit(url)
    connection = HTTPConnection(address.netloc)
    headers = {"Origin": f"http://{address.netloc}"} | headers
    connection.request(
        "GET" if body is None else "POST",
        address.path + name,
        json.dumps(body) if isinstance(body, dict) else body,
        {header: value for header, value in headers.items() if value},
    )
    with connection.getresponse() as response:
        return response.status, response.read()


def step(action, *pair, version=0):
    one = {"action": action, "side": 0, "pairs": [pair], "relations": ["exact"]}
    return {"view": {}, "version": version, "step": one}


def test_only_the_page_itself_is_served(serve, log):
    server = serve(crm_job(log))
    assert server.server_address[0] == "127.0.0.1"
    root, answer = server.url.replace(f"{server.token}/", ""), step("match", "tier", "PlanLevel")
    foreign = f"example.invalid:{server.server_port}"
    refused = [
        send(root),
        send(root, f"{server.token[:-1]}/"),
        send(server.url, Host=foreign),
        send(server.url, "step"),
        send(root, "step", answer),
        send(server.url, "step", answer, Origin=None),
        send(server.url, "step", answer, Origin="http://127.0.0.1:1"),
        send(server.url, "step", answer, Host=foreign, Origin=f"http://{foreign}"),
    ]
    assert [status for status, _ in refused] == [403] * len(refused)
    assert not logged(log)
    assert send(server.url, "step", answer)[0] == 200
    once = server.single_use_url()
    assert server.token not in once
    assert [send(once)[0], send(once)[0]] == [303, 403]


def test_a_bad_request_changes_nothing(serve, log):
    url = serve(crm_job(log)).url
    for name, body in (
        ("step", "{"),
        ("step", "[1]"),
        ("step", step("match", "tier", "nothing")),
        ("step", step("match", "tier", "")),
        ("step", step("match", "tier", 7)),
        ("step", step("settle", "", "")),
        ("step", step("reopen", "", "")),
        ("step", step("burn", "tier", "PlanLevel")),
        ("step", step("match", "tier", "PlanLevel") | {"view": {"side": 2}}),
        ("undo", {"view": {}, "version": 0}),
        ("download", {"name": "../mapping.csv"}),
        ("edit", {"view": {}, "edit": {"step": "billing", "column": "nothing", "sql": "zip"}}),
    ):
        status, reply = send(url, name, body)
        assert (status, list(json.loads(reply))) == (400, ["error"]), body
    assert not logged(log)


def test_a_stale_tab_cannot_overwrite_or_undo_what_it_has_not_seen(serve, log):
    url = serve(crm_job(log)).url
    assert send(url, "step", step("match", "tier", "PlanLevel"))[0] == 200
    assert b"another tab" in send(url, "step", step("match", "tier", "Currency"))[1]
    assert b"nother tab" in send(url, "undo", {"view": {}, "version": 0})[1]
    assert send(url, "step", step("match", "zip", "PostalCode"))[0] == 200
    assert set(logged(log).values()) == {"yes"}


def test_reopening_takes_back_an_earlier_runs_answer(serve, log):
    earlier = crm_job(log)
    earlier.choose(earlier.question("tier"), ["PlanLevel"])
    assert send(serve(crm_job(log)).url, "step", step("reopen", "tier", ""))[0] == 200
    assert not logged(log)


def test_every_output_can_be_saved_and_holds_no_sample_values(serve, log, tables):
    url = serve(crm_job(log), tables[:2]).url
    names = re.findall(r'data-download="(.+?)"', send(url)[1].decode())
    assert len(names) == 10
    for name in names:
        status, content = send(url, "download", {"name": name})
        assert status == 200, content
        assert content.startswith(b"PK") or (
            b"PostalCode" in content and b"Portland" not in content
        )


@pytest.mark.parametrize(("hidden", "values"), [("customer", "Wolfe|Ada"), ("status", "on hold")])
def test_hidden_values_do_not_reach_the_page(orders, serve, log, hidden, values):
    requests = (
        ("screen", {"view": {"id": hidden}}),
        ("job", {}),
        ("plan", {"allRows": True}),
        ("try", {"step": "sale", "column": "channel", "sql": f'trim("{hidden.upper()}")'}),
    )
    for hide_values in ([], [hidden]):
        url = serve(orders_job(orders, log, hide_values=hide_values), orders).url
        for name, body in requests:
            status, reply = send(url, name, body)
            assert (status, bool(re.search(values, reply.decode()))) == (200, not hide_values), name


def test_changes_to_the_plan_are_kept_and_can_be_undone(orders, serve, log, tmp_path):
    def edit(**fields):
        assert send(url, "edit", {"view": {}, "edit": {"step": "sale", **fields}})[0] == 200

    url = serve(orders_job(orders, log)).url
    edit(column="channel", sql="'web'")
    edit(column="customer", sql="left(customer, 12)")
    assert send(url, "undo", {"view": {}, "version": 2})[0] == 200
    # A later run that names a file starts from them.
    columns = (
        read_plan(plan_path(orders_job(orders, log), tmp_path / "p.yaml")).steps["sale"].columns
    )
    assert (columns["channel"].sql, columns["customer"].sql) == ("'web'", "customer")


def test_the_command_serves_until_ctrl_c_and_then_writes(orders, tmp_path):
    words = ["review", *orders, "--web", "--verifier", "none", "-o", "m.csv", "-o", "load.sql"]
    with subprocess.Popen(
        [sys.executable, "-m", "askalign", *words],
        cwd=tmp_path,
        env=os.environ | {"BROWSER": "true"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background job inherits an order to ignore Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        try:
            url = next(line.split()[-1] for line in process.stderr if "Review at" in line)
            send(url, "step", step("match", "customer", "sale.customer"))
            fill = {"step": "sale", "column": "channel", "sql": "'by post'"}
            send(url, "edit", {"view": {}, "edit": fill})
        finally:
            process.send_signal(signal.SIGINT)
        process.communicate()
    assert process.returncode == 0
    assert "customer,sale.customer,1,true,person" in (tmp_path / "m.csv").read_text()
    assert "'by post'" in (tmp_path / "load.sql").read_text()
