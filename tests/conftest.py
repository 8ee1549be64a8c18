import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[1] / "examples"


@pytest.fixture(autouse=True)
def state(tmp_path_factory, monkeypatch):
    """Each test has its own place for answer logs."""
    folder = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("ASKALIGN_STATE", str(folder))
    return folder


@pytest.fixture(scope="session")
def need():
    """Skip a test that lacks a program, except in CI, which must skip nothing."""

    def need(program, name="a program that this test needs"):
        if not program:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
        return program

    return need


@pytest.fixture(scope="session")
def postgres_port(need):
    """A real server on loopback, with the user `test` and the database `postgres`."""
    found = shutil.which("pg_ctl") or max(
        Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None
    )
    program = need(found, "PostgreSQL")
    # The server refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def control(*words):
            subprocess.run([program, "-sD", "data", *words], cwd=folder, user=user, check=True)

        control("initdb", "-o", "-U test -A trust -E UTF8 --no-locale --no-sync")
        control("start", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k ''")
        yield port
        control("stop", "-m", "immediate")


@pytest.fixture
def tables():
    """The example tables and their reference."""
    return [EXAMPLES / name for name in ("crm.csv", "billing.csv", "crm-billing.reference.tsv")]


@pytest.fixture
def cli(tmp_path):
    """Run the real command in a scratch folder."""

    def cli(*words, **options):
        command = [sys.executable, "-m", "askalign", *map(str, words)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)

    return cli
