import io
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import termios
import time

import pytest
from rich.cells import cell_len
from rich.console import Console

from askalign.loop.aligner import Aligner
from askalign.readers import read_mapping
from askalign.review.model import Review
from askalign.review.terminal import Interview, draw, interview


def decided(alignment):
    return {p[:2]: p.chosen for p in alignment.candidates if p.decided_by == "person"}


@pytest.fixture
def press(monkeypatch):
    """Run an interview on these keys, and return the screen as it was before each."""

    def press(aligner, keys, **options):
        console = Console(file=io.StringIO(), width=80, height=24)
        screens, keys = [], iter(keys)

        def getchar():
            screens.append(console.file.getvalue())
            console.file = io.StringIO()
            return next(keys)

        monkeypatch.setattr("typer.getchar", getchar)
        interview(aligner, console, **options)
        return screens

    return press


def chosen_by_people(tables):
    return {pair for pair, chosen in decided(Aligner(*tables[:2]).alignment()).items() if chosen}


@pytest.mark.parametrize(
    ("keys", "picked"),
    [
        ("Yq", [0]),
        ("3q", [2]),
        ("nyq", [1]),
        ("+yq", [0, 1]),
        ("0q", []),
        ("y20uuuuq", []),
        (["x", "9", "\x1b[A", "yy", "\r", "q"], []),
    ],
)
def test_keys_pick_the_partners(tables, press, keys, picked):
    aligner = Aligner(*tables[:2])
    (question,) = aligner.ask_open()
    press(aligner, keys)
    assert chosen_by_people(tables) == {question.pair(question.candidates[at].id) for at in picked}


@pytest.mark.parametrize("key", "0s")
def test_none_and_skip_move_on_but_only_none_decides(tables, press, key):
    aligner = Aligner(*tables[:2])
    (question,) = aligner.ask_open()
    press(aligner, key + "q")
    assert question.element not in [one.element for one in Aligner(*tables[:2]).ask_open(100)]
    assert (question.element.id in aligner.alignment().no_partner[question.side]) == (key == "0")


def test_a_partner_that_was_not_suggested_is_found_by_search(tables, press):
    aligner = Aligner(*tables[:2])
    (question,) = aligner.ask_open()
    others = (aligner.target, aligner.source)[question.side]
    wanted = next(element for element in others if element not in question.candidates)
    screens = press(aligner, ["/", "q", "\x7f", *wanted.id, "\r", "y", "q"])
    assert f"Search: {wanted.id}" in screens[-3]
    assert chosen_by_people(tables) == {question.pair(wanted.id)}


def test_with_nothing_left_to_ask_it_says_so(tmp_path, press):
    (tmp_path / "a.csv").write_text("day\n")
    (tmp_path / "b.csv").write_text("date\n")
    aligner = Aligner(tmp_path / "a.csv", tmp_path / "b.csv")
    aligner.choose(aligner.question("day"), ["date"])
    assert "No question is left" in press(aligner, "nq")[1]
    assert decided(aligner.alignment()) == {("day", "date"): True}


def test_users_text_stays_text_and_fits(tmp_path):
    name, value = "[red]x[/] :smile: \x1b[2J" + "長" * 200, "[/b]\x1b]0;title\x07"
    paths = [tmp_path / "[bold]a.csv", tmp_path / f"{'b' * 100}.csv"]
    for path in paths:
        path.write_text(f"{name},[/i]\n{value},{'w' * 500}\n", encoding="utf-8")

    def screen(hidden):
        state = Interview(Review(Aligner(*paths, hide_values=hidden)))
        state.show(state.review.aligner.question(name))
        state.remark = name
        console = Console(file=io.StringIO(), width=80, height=24)
        console.print(draw(state))
        return console.file.getvalue()

    shown = screen(())
    assert not re.search("[\x1b\x07]", shown)
    for text in (r"[red]x[/] :smile: \x1b[2J", r"[/b]\x1b]0;title\x07", "[bold]a.csv", "expected"):
        assert text in shown
    assert [cell_len(line) for line in shown.splitlines()] == [80] * 24
    assert shown.split()[-2:] == ["q", "quit"]
    assert "title" not in screen([name])


def test_without_a_terminal_it_says_what_to_do(cli, tables):
    done = cli("review", *tables[:2], "--verifier", "none", stdin=subprocess.DEVNULL)
    assert done.returncode == 2
    assert "needs a terminal" in done.stderr


@pytest.fixture
def tmux(need):
    program = need(shutil.which("tmux"), "tmux")
    # A socket's path must be short.
    with tempfile.TemporaryDirectory() as folder:

        def tmux(*words):
            command = [program, "-u", "-f", os.devnull, "-S", f"{folder}/socket", *words]
            return subprocess.run(command, capture_output=True, encoding="utf-8").stdout

        yield tmux
        tmux("kill-server")


def test_in_a_real_terminal(tmux, tables, tmp_path):
    words = [sys.executable, "-m", "askalign", "review", *tables[:2], "--verifier", "none"]
    command = shlex.join(map(str, [*words, "--all", "-o", tmp_path / "out.tsv"]))
    tmux("new-session", "-d", "-x", "80", "-y", "24", f"{command}; echo status $?; sleep 100")
    tty = tmux("display-message", "-p", "#{pane_tty}").strip()

    def screen(text, *, listening=True):
        for _ in range(1200):
            device = os.open(tty, os.O_RDONLY | os.O_NOCTTY)
            shown = tmux("capture-pane", "-p")
            raw = not termios.tcgetattr(device)[3] & termios.ICANON
            os.close(device)
            if text in shown and raw == listening:
                return shown
            time.sleep(0.05)
        pytest.fail(f"never saw {text!r} on:\n{shown}")

    lines = screen("0 answered").splitlines()
    assert re.fullmatch(
        r"crm.csv → billing.csv .* \d+\.\d wrong, \d+\.\d missed expected", lines[0]
    )
    assert lines[23].endswith("u undo  q quit")
    assert any(line.count("Values") == 2 for line in lines)
    assert any(re.match(r"2 .*\d% ", line) for line in lines)
    source, target = (cell.strip() for cell in lines[4].strip("│").split("││"))

    tmux("send-keys", "n")
    assert screen("1 answered").splitlines()[4] != lines[4]
    tmux("send-keys", "u")
    assert screen("Took back").splitlines()[:21] == lines[:21]
    tmux("send-keys", "y")
    screen("1 answered")
    # On disk while the screen is still open.
    alignment = Aligner(*tables[:2]).alignment()
    ((s, t),) = chosen_by_people(tables)
    assert (alignment.source[s].title, alignment.target[t].title) == (source, target)

    tmux("send-keys", "q")
    assert "q quit" not in screen("status 0", listening=False)
    assert [
        row[:3] for row in read_mapping(tmp_path / "out.tsv") if row.match and not row.predicted
    ] == [(s, t, True)]
