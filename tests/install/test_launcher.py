"""tools/in-root, which the installed wrappers exec. The root under test is the running system."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

TIMEOUT_SECONDS = 60


@pytest.fixture(scope="module")
def in_root(checkout, needs):
    needs("bwrap")
    return [str(checkout / "tools/in-root"), "/"]


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


@pytest.mark.parametrize("status", [0, 1, 2, 130])
def test_exit_status_is_the_programs(in_root, status):
    assert subprocess.run([*in_root, "sh", "-c", f"exit {status}"]).returncode == status


def test_arguments_and_standard_input_arrive_unchanged(in_root):
    arguments = ["", "--", "a b", "$HOME", "*", "x=y", "two\nlines", *(f"{index}.png" for index in range(20_000))]
    command = [*in_root, "sh", "-c", r'printf "%s\0" "$@" && cat', "sh", *arguments]

    output = subprocess.check_output(command, input="first\nsecond", text=True)

    assert output.split("\0") == [*arguments, "first\nsecond"]


def test_program_runs_in_the_callers_directory(in_root, tmp_path):
    directory = tmp_path / "it's a=b"
    directory.mkdir()
    program = shutil.copy(shutil.which("touch"), directory)

    subprocess.run([*in_root, program, "created"], cwd=directory, check=True)

    assert (directory / "created").exists()


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_signal_to_the_launcher_reaches_the_program(in_root, number):
    command = [*in_root, "env", "--default-signal", "sh", "-c", "echo $$ && exec sleep 60"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert int(process.stdout.readline()) == process.pid
        process.send_signal(number)
        assert process.wait(TIMEOUT_SECONDS) == -number


@pytest.mark.parametrize("detach", ["setsid", "nohup"])
def test_background_job_survives_its_shell(in_root, tmp_path, detach):
    job = "touch started; for i in $(seq 6000); do [ -e resume ] && exec touch finished; sleep 0.01; done"
    script = '"$@" >/dev/null 2>&1 & sleep 60'
    command = ["bash", "-c", script, "bash", detach, *in_root, "sh", "-c", job]
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True) as shell:
        wait_until((tmp_path / "started").exists)
        os.killpg(shell.pid, signal.SIGHUP)

    (tmp_path / "resume").touch()
    wait_until((tmp_path / "finished").exists)


def test_interrupted_write_leaves_no_temporary_file(in_root, build, tmp_path):
    source, output_directory = tmp_path / "noise.ppm", tmp_path / "out"
    Image.fromarray(np.random.default_rng(1).integers(0, 256, (3000, 3000, 3), np.uint8)).save(source)
    output_directory.mkdir()
    command = [*in_root, "env", "--default-signal", build / "cli/bipole", "median", source, "-o", "median.png"]

    with subprocess.Popen(command, cwd=output_directory, start_new_session=True) as process:
        wait_until(lambda: any(output_directory.iterdir()))
        os.killpg(process.pid, signal.SIGINT)

    assert [path.name for path in output_directory.iterdir()] in ([], ["median.png"])


def test_hosts_fonts_are_found(in_root, needs):
    if not any(Path("/usr/share/fonts").rglob("*.ttf")):
        pytest.skip("no fonts")

    assert "/.host-data/fonts/" in subprocess.check_output([*in_root, needs("fc-list")], text=True)


def test_write_that_the_host_would_not_see_fails(in_root):
    directory = Path("/bipole-launcher-test")

    assert subprocess.run([*in_root, "mkdir", directory], capture_output=True).returncode == 1
    assert not directory.exists()
