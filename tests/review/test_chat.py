"""`ask`, `tell` and `mcp`."""

import asyncio
import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from typer.testing import CliRunner

import askalign
from askalign.cli import app
from askalign.errors import InputError
from askalign.readers import read_mapping
from askalign.review.chat import Chat
from askalign.review.mcp_server import mcp_server
from askalign.schema import group_members

# From the examples' cells.
VALUE = "@example."


@pytest.fixture
def job(tables):
    return {"source": str(tables[0]), "target": str(tables[1])}


@pytest.fixture
def truth(tables):
    return {row[:2] for row in read_mapping(tables[2]) if row.match}


def reply_to(prompt, truth):
    """What a model that knows the truth would write."""
    sources = re.findall(r"(?m)^\w+", prompt.split("# Sources\n")[1].split("\n\n")[0])
    lines = [
        f"{source} -> " + ("; ".join(f"{t} 97%" for s, t in sorted(truth) if s == source) or "none")
        for source in sources
    ]
    return "\n".join([re.search(r"askalign \w+", prompt)[0], *lines])


def pairs(rows):
    """A group of columns stands for its members."""
    return {
        (member, row.target) for row in rows for member in group_members(row.source) or [row.source]
    }


def command(*words, **options):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False, **options)


def test_a_reply_settles_the_job_as_a_models_answer(job, truth, tmp_path):
    prompt, reply, out = (tmp_path / name for name in ("prompt.txt", "reply.txt", "out.tsv"))
    command("ask", *job.values(), "-o", prompt)
    assert VALUE not in prompt.read_text()
    reply.write_text(f"Here you go:\n```\n{reply_to(prompt.read_text(), truth)}\n```\n", "utf-16")
    told = command("tell", *job.values(), reply, "-o", out)
    assert told.stdout.endswith("Nothing is left to ask.\n")
    assert pairs(read_mapping(out)) == truth

    later = askalign.match(**job, verifier="none")
    assert pairs(later) == truth
    assert "chat" in {pair.decided_by for pair in later} <= {"chat", "evidence"}
    assert all(pair.probability < 1 for pair in later)
    command("ask", *job.values(), "-o", prompt)
    assert prompt.read_text() == ""


def test_values_are_in_the_prompt_only_when_shared_and_tell_need_not_know(job, truth):
    prompt = command("ask", *job.values(), "--share-values").stdout
    assert VALUE in prompt
    hiding = ["--hide-values", "e_mail", "--hide-values", "EmailAddress"]
    assert VALUE not in command("ask", *job.values(), "--share-values", *hiding).stdout
    told = command("tell", *job.values(), "-", input=reply_to(prompt, truth))
    assert "Nothing is left" in told.stdout


def test_the_prompt_replaces_no_input(job, tmp_path):
    source = shutil.copy(job["source"], tmp_path)
    with pytest.raises(InputError, match="input"):
        command("ask", source, job["target"], "-o", source)


def test_what_a_cut_reply_left_out_is_asked_next(job, truth):
    chat = Chat(askalign.Aligner(**job))
    first = chat.ask()
    assert chat.ask() == first
    receipt = chat.tell("\n".join(reply_to(first.text, truth).splitlines()[:4]))
    assert receipt == (3, first.sources)
    assert "More is worth asking" in chat.what_is_left(receipt)
    chat = Chat(askalign.Aligner(**job))
    second = chat.ask()
    assert second.sources == first.sources - 3
    chat.tell(reply_to(second.text, truth))
    assert pairs(chat.aligner.alignment()) == truth


def test_a_useless_reply_is_refused_and_logs_nothing(job, truth, state, tmp_path):
    other = Chat(askalign.Aligner(job["target"], job["source"], answers=tmp_path / "other.jsonl"))
    chat = Chat(askalign.Aligner(**job))
    prompt = chat.ask().text
    [log] = state.glob("*.jsonl")
    before = log.read_bytes()
    for reply, cause in [
        (reply_to(other.ask().text, set()), "which was not asked of crm"),
        (reply_to(prompt, truth).partition("\n")[2], "lacks the line"),
        (prompt, "no line of the reply is an answer"),
    ]:
        with pytest.raises(InputError, match=cause):
            chat.tell(reply)
    assert log.read_bytes() == before


def test_a_reply_told_twice_counts_once(job, truth):
    chat = Chat(askalign.Aligner(**job))
    reply = reply_to(chat.ask().text, truth)
    chat.tell(reply)
    once = chat.aligner.alignment().candidates
    chat.tell(reply)
    assert chat.aligner.alignment().candidates == once


def session(server, talk):
    async def connected():
        async with Client(server) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                return "error: " * result.is_error + result.content[0].text

            await talk(call)

    asyncio.run(connected())


def test_an_assistant_does_a_whole_job_over_stdio(job, truth, tmp_path):
    async def talk(call):
        prompt = await call("ask", **job)
        assert VALUE not in prompt
        assert "Nothing is left" in await call("tell", **job, reply=reply_to(prompt, truth))
        result = await call("result", **job, output=str(tmp_path / "out.tsv"))
        assert '"e_mail" -> "EmailAddress"' in result

    words = ["-m", "askalign", "mcp"]
    session(StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ)), talk)
    assert pairs(read_mapping(tmp_path / "out.tsv")) == truth


def test_an_assistant_can_neither_see_cells_nor_replace_files_by_itself(job, tmp_path):
    mine = tmp_path / "mine.tsv"
    mine.write_text("mine")

    async def talk(call):
        for reading in ({"header": "2"}, {"format": "terms"}):
            assert "--share-values" in await call("ask", **job, reading={"source": reading})
        assert "name a new file" in await call("result", **job, output=str(mine))
        for _ in range(2):
            assert "Wrote" in await call("result", **job, output=str(tmp_path / "new.tsv"))
        refusal = await call("ask", **job, reading={"target": {"encoding": "nope"}})
        assert re.match(r'error: .*reading={"target": {"encoding": "nope"}}: unknown', refusal)

    async def talk_with_values(call):
        assert VALUE in await call("ask", **job)

    session(mcp_server({}), talk)
    assert mine.read_text() == "mine"
    session(mcp_server({"share_values": True}), talk_with_values)


def test_an_assistant_is_told_what_it_can_act_on(job, tmp_path, monkeypatch):
    titled = tmp_path / "titled.csv"
    titled.write_text("Our customers, by Ann\n\n" + Path(job["source"]).read_text())
    job |= {"source": str(titled)}

    def seeing(notes):
        async def talk(call):
            assert ("took row 3 as the header" in await call("result", **job)) == notes

        return talk

    session(mcp_server({}), seeing(notes=False))
    session(mcp_server({"share_values": True}), seeing(notes=True))
    for tool in asyncio.run(mcp_server({}).list_tools()):
        assert "Give reading only when" in tool.description

    async def talk(call):
        failure = await call("ask", **job)
        assert "failed with KeyError" in failure
        assert "secret" not in failure

    monkeypatch.setattr(Chat, "ask", lambda _: {}["secret"])
    session(mcp_server({}), talk)
