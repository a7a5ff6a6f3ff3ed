"""Several processes share a batch: a list of devices, Open MPI's ranks, and Slurm's tasks."""

import os
import subprocess

import pytest
from sample_files import fill_directory, load_images

COUNT = 17


@pytest.fixture
def expected(bipole, tmp_path):
    """The results of one process for in/, whose first file is bad."""
    (fill_directory(tmp_path / "in", COUNT) / "!.png").write_text("no picture")
    bipole("sobel", "in", "-o", "alone", "--device", "cpu", cwd=tmp_path, status=1)
    assert len(set(load_images(tmp_path / "alone").values())) == COUNT
    return load_images(tmp_path / "alone")


def assert_one_report_covers_all(directory, output):
    page = (directory / "index.html").read_text()
    assert page.count("<article") == COUNT
    assert page.count("<li>in/!.png: not a picture") == 1
    assert sorted(output.splitlines()) == sorted(f"out/{name}" for name in [*load_images(directory), "index.html"])
    assert not list(directory.glob(".bipole/run-*"))


@pytest.mark.parametrize("devices", ["cpu,cpu,cpu", "0,0", "0,cpu", "all"])
def test_a_worker_for_each_device(bipole, has_gpu, expected, tmp_path, devices):
    if devices != "cpu,cpu,cpu" and not has_gpu:
        pytest.skip("no GPU")
    finished = bipole(
        "sobel", "in", "-o", "out", "--device", devices, "--report", "--timing", cwd=tmp_path, status=1
    )
    assert load_images(tmp_path / "out") == expected
    assert_one_report_covers_all(tmp_path / "out", finished.stdout)
    assert finished.stderr.count("device=cpu") == {"cpu,cpu,cpu": COUNT, "0,cpu": 9}.get(devices, 0)


@pytest.mark.parametrize("devices", ["cuda", "all", "999", "998,999"])
def test_a_gpu_that_is_not_there_is_one_error_for_each_worker(bipole, tmp_path, devices):
    hidden = {} if "99" in devices else {"CUDA_VISIBLE_DEVICES": ""}
    finished = bipole(
        "median", fill_directory(tmp_path / "in", 16), "-o", tmp_path, "--device", devices, env=hidden, status=1
    )
    assert ["GPU" in line or "CUDA" in line for line in finished.stderr.splitlines()] == [True] * len(
        devices.split(",")
    )


def test_mpirun_writes_the_same_images_and_one_report(needs, command, expected, tmp_path):
    mpirun = [needs("mpirun"), "--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", "2"]
    finished = subprocess.run(
        [*mpirun, *command, "sobel", "in", "-o", "out", "--report"],
        cwd=tmp_path,
        env=os.environ | {"LC_ALL": "C.UTF-8"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert finished.returncode == 1
    assert load_images(tmp_path / "out") == expected
    assert_one_report_covers_all(tmp_path / "out", finished.stdout)


def make_slurm_environment(rank):
    return {"SLURM_PROCID": f"{rank}", "SLURM_LOCALID": f"{rank}", "SLURM_STEP_NUM_TASKS": "2", "SLURM_JOB_ID": "7"}


def test_the_task_that_ends_last_reports_for_all(bipole, expected, tmp_path):
    call = ["sobel", "in", "-o", "out", "--report", "--device", "cpu"]
    first = bipole(*call, env=make_slurm_environment(0), cwd=tmp_path)
    assert "!.png" in first.stderr
    assert len(load_images(tmp_path / "out")) == 8
    assert not (tmp_path / "out/index.html").exists()

    last = bipole(*call, env=make_slurm_environment(1), cwd=tmp_path, status=1)
    assert load_images(tmp_path / "out") == expected
    assert_one_report_covers_all(tmp_path / "out", first.stdout + last.stdout)


@pytest.mark.parametrize(
    ("variables", "options"),
    [({"SLURM_PROCID": "0", "SLURM_NTASKS": "4"}, []), (make_slurm_environment(1), ["--alone"])],
)
def test_a_batch_script_and_a_task_that_is_alone_do_all_files(bipole, tmp_path, variables, options):
    bipole("median", fill_directory(tmp_path / "in", 3), "-o", tmp_path / "out", *options, env=variables)
    assert len(load_images(tmp_path / "out")) == 3


def test_interactive_slurm_shell_processes_every_file(bipole, tmp_path):
    variables = make_slurm_environment(0) | {"SLURM_PTY_PORT": "4000"}
    assert bipole("median", fill_directory(tmp_path / "in", 3), "-o", tmp_path / "out", env=variables).stderr == ""
    assert len(load_images(tmp_path / "out")) == 3
