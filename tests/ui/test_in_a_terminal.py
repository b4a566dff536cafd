import getpass
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from mltui.catalog import catalog
from mltui.store.bookmark import mark_compiled
from tests.processes import descendants, eventually, is_running
from tests.terminal import Terminal

MLTUI = [sys.executable, "-m", "mltui"]
SSHD = shutil.which("sshd", path=f"{os.environ['PATH']}:/usr/sbin")
ENDLESS = """
import mltui, time
class Endless(mltui.Algorithm):
    name, tasks, cost = "endless", ("classification",), 1
    def fit(self, data): time.sleep(999)
@mltui.hookimpl
def mltui_algorithms(): return [Endless]
"""


@pytest.fixture(autouse=True)
def compiled(home):
    mark_compiled()


@pytest.mark.parametrize(("how", "status"), [("q", 0), ("\x03", 0), (signal.SIGTERM, 143)])
def test_the_terminal_is_restored_and_no_worker_is_left(how, status):
    with Terminal(MLTUI) as terminal:
        terminal.wait_for("train RMSE")
        workers = descendants(terminal.process.pid)
        terminal.type(how) if isinstance(how, str) else terminal.process.send_signal(how)
        assert terminal.wait() == status
        assert terminal.is_restored
        assert workers
        assert not any(map(is_running, workers))


def test_the_terminal_is_restored_after_an_internal_error_which_shows_no_data():
    sabotage = """
import mltui.ui.app, mltui.cli.main
def fail(self):
    private = "salary" + "42"
    raise RuntimeError("sabotage")
mltui.ui.app.MltuiApp.action_zoom = fail
mltui.cli.main.main([])
"""
    with Terminal([sys.executable, "-c", sabotage]) as terminal:
        terminal.wait_for("train RMSE")
        terminal.type("z")
        assert terminal.wait() == 1
        assert terminal.is_restored
        assert b"sabotage" in terminal.output
        assert b"salary42" not in terminal.output


def test_under_an_ascii_locale_no_high_byte_is_written_and_an_idle_app_writes_nothing():
    with Terminal(MLTUI, (80, 24), LANG="C", LC_CTYPE="", TERM="xterm", COLORTERM="") as terminal:
        terminal.wait_for("train RMSE")
        for key, sign in (
            ("2", "missing"),
            ("3", "validation"),
            ("5", "Press r"),
            ("6", "interval"),
            ("?", "Keys"),
        ):
            terminal.type(key)
            terminal.wait_for(sign)
        terminal.read(0.5)
        assert terminal.read(1) == b""
        assert terminal.output.isascii()
        assert b"38;" not in terminal.output


def test_the_app_opens_on_piped_data():
    command = f"cat {catalog().samples['penguins'].path} | {shlex.join(MLTUI)} -"
    with Terminal(["sh", "-c", command]) as terminal:
        terminal.wait_for("standard input · 344 rows")
        terminal.type("q")
        assert terminal.wait() == 0


def test_ctrl_c_stops_a_command_at_once(write):
    command = [
        *MLTUI,
        "--plugin",
        write(ENDLESS, "endless.py"),
        "train",
        "penguins",
        "-m",
        "endless",
    ]
    with Terminal(command) as terminal:
        workers = eventually(lambda: descendants(terminal.process.pid))
        terminal.wait_for("…")
        terminal.type("\x03")
        assert terminal.wait() == 130
        assert not any(map(is_running, workers))


@pytest.fixture
def ssh(tmp_path):
    """The command that reaches a throwaway OpenSSH server on loopback, and the server's pid."""
    if not (SSHD and shutil.which("ssh")):
        pytest.skip("needs OpenSSH's sshd and ssh")
    for key in ("host", "client"):
        subprocess.run(
            ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / key], check=True
        )
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    settings = [
        "ListenAddress=127.0.0.1",
        f"AuthorizedKeysFile={tmp_path}/client.pub",
        "StrictModes=no",
    ]
    settings += [
        "PidFile=none",
        "PasswordAuthentication=no",
        "KbdInteractiveAuthentication=no",
        "UsePAM=yes",
    ]
    serve = [SSHD, "-D", "-e", "-f", os.devnull, "-p", str(port), "-h", tmp_path / "host"]
    with subprocess.Popen(
        [*serve, *(f"-o{s}" for s in settings)], stderr=subprocess.PIPE
    ) as server:
        while b"listening" not in (line := server.stderr.readline()):
            assert line, "sshd did not start"
        (tmp_path / "known").write_text(f"[127.0.0.1]:{port} {(tmp_path / 'host.pub').read_text()}")
        client = [
            "ssh",
            "-tt",
            "-F",
            os.devnull,
            "-p",
            port,
            "-i",
            tmp_path / "client",
            "-oBatchMode=yes",
        ]
        client += [f"-oUserKnownHostsFile={tmp_path}/known", f"{getpass.getuser()}@127.0.0.1"]
        try:
            yield client, server.pid
        finally:
            server.terminate()


def test_a_cut_connection_leaves_no_process_and_loses_no_result(ssh, home, write, cli):
    client, server = ssh
    app = [*MLTUI, "--plugin", str(write(ENDLESS, "endless.py")), "penguins"]
    with Terminal([*client, f"LANG=C.UTF-8 MLTUI_HOME={home} {shlex.join(app)}"]) as terminal:
        terminal.wait_for("344 rows")
        terminal.type("3")
        terminal.wait_for("Where each species is predicted")
        terminal.resize(80, 24)
        eventually(
            lambda: terminal.read() is not None and terminal.emulator.display[1].endswith("╮")
        )
        terminal.type("4")
        eventually(
            lambda: (
                terminal.read() is not None
                and any("endless" in row and "running" in row for row in terminal.emulator.display)
            )
        )
        remote = descendants(server)
        terminal.process.kill()
    assert len(remote) >= 5
    eventually(lambda: not any(map(is_running, remote)))
    comparison, training = cli.json("runs")
    assert (comparison["kind"], comparison["finished"], training["kind"]) == (
        "compare",
        False,
        "train",
    )
    scores = {e["model"]: e["score"] for e in cli.json("runs", comparison["id"])["leaderboard"]}
    assert scores["baseline"] == pytest.approx(152 / 344)
