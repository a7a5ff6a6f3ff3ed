"""Independent runs that write to one directory at the same time."""

import os
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest
from sample_files import fill_directory, list_visible, load_images


@pytest.fixture
def start_median(command, tmp_path):
    with ExitStack() as stack:

        def start(*arguments):
            call = [*command, "median", "-o", "out/", "--device=cpu", *arguments]
            pipes = dict.fromkeys(["stdout", "stderr"], subprocess.PIPE)
            environment = os.environ | {"LC_ALL": "C"}
            process = stack.enter_context(subprocess.Popen(call, cwd=tmp_path, env=environment, text=True, **pipes))
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture
def blocked_batch(start_median, tmp_path):
    """A running batch that has written out/0.png, and waits for its last input."""
    fill_directory(tmp_path / "in", 3)
    os.mkfifo(tmp_path / "pipe.png")
    process = start_median("in/0.png", "pipe.png")
    assert process.stdout.readline() == "out/0.png\n"
    return process


def test_equal_batches_make_each_result_once(start_median, tmp_path):
    fill_directory(tmp_path / "in", 100)
    processes = [start_median("in", "--report") for _ in range(3)]
    lines = [line for process in processes for line in process.communicate()[0].splitlines()]
    assert [process.returncode for process in processes] == [0] * 3
    assert sorted(lines) == sorted([f"out/{index}.png" for index in range(100)] + ["out/index.html"] * 3)
    assert "100 results were up to date" in start_median("in").communicate()[1]
    assert len(os.listdir(tmp_path / "out/.bipole")) == 100


@pytest.mark.usefixtures("blocked_batch")
@pytest.mark.parametrize("arguments", [["in/1.png", "in/2.png"], ["in/2.png", "--radius=1"]])
def test_other_inputs_do_not_wait(start_median, tmp_path, arguments):
    assert start_median(*arguments).communicate(timeout=60)[1] == ""
    assert "2.png" in list_visible(tmp_path / "out")


def test_batch_with_other_settings_waits_until_the_first_is_killed(blocked_batch, start_median, bipole, tmp_path):
    second = start_median("in", "--radius=1")
    assert "waiting for it to end" in second.stderr.readline()
    assert list_visible(tmp_path / "out") == ["0.png"]
    blocked_batch.kill()
    assert second.wait(timeout=60) == 0
    bipole("median", "in", "-o", "expected", "--radius=1", cwd=tmp_path)
    assert load_images(tmp_path / "out") == load_images(tmp_path / "expected")


def test_closed_standard_descriptors_are_not_reused_for_files(command, launcher, tmp_path):
    if launcher:
        pytest.skip("the command is a child of the launcher")
    fill_directory(tmp_path / "in", 1)
    os.mkfifo(tmp_path / "pipe.png")
    call = ["sh", "-c", 'exec "$@" >&- 2>&-', "sh", *command, "median", "in/0.png", "pipe.png", "-o", "out"]
    with subprocess.Popen(call, cwd=tmp_path) as process, open(tmp_path / "pipe.png", "wb"):
        targets = {os.readlink(path) for path in Path(f"/proc/{process.pid}/fd").glob("[12]")}
        process.kill()
    assert targets == {"/dev/null"}
