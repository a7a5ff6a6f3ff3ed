"""Nothing in an output directory is lost, whatever ends a run, and the next run does only what is left."""

import os
import random
import shlex
import shutil
import signal
import subprocess

import numpy as np
import pytest
import tifffile
from sample_files import fill_directory, list_visible, load, load_images, make_noise, save


@pytest.fixture
def run(bipole, tmp_path):
    """Filters in/ into out/, and returns the names that were written."""
    fill_directory(tmp_path / "in", 3)

    def run(*options, status=0):
        finished = bipole("median", "in", "-o", "out", *options, cwd=tmp_path, status=status)
        run.stderr = finished.stderr
        return [line.removeprefix("out/") for line in finished.stdout.splitlines()]

    assert run() == ["0.png", "1.png", "2.png"]
    return run


def test_only_what_is_missing_or_out_of_date_is_made(run, tmp_path):
    assert run("--radius", 2, "--device", "cpu") == []
    assert "3 results were up to date" in run.stderr
    (tmp_path / "out/0.png").unlink()
    save(tmp_path / "in/2.png", make_noise(9, 9))
    assert run() == ["0.png", "2.png"]
    assert load(tmp_path / "out/2.png").shape == (9, 9)


@pytest.mark.parametrize("name", ["1.png.aux.xml", "1.pgw", "1.WLD", "1.prj", "1.png.msk", "1_rpc.txt"])
def test_a_sidecar_is_part_of_its_input(run, tmp_path, name):
    (tmp_path / "in" / name).write_text("")
    assert run() == ["1.png"]


def test_other_settings_replace_the_results(run, tmp_path):
    first = load_images(tmp_path / "out")
    assert len(run("--radius", 1)) == 3
    assert not set(first.values()) & set(load_images(tmp_path / "out").values())
    assert run("--format", "tif") == ["0.tif", "1.tif", "2.tif"]
    assert len(run()) == 3
    assert load_images(tmp_path / "out") == first


def test_another_build_makes_the_results_again(run, bipole, build, launcher, tmp_path):
    if launcher:
        pytest.skip("the launcher sets the path of libraries")
    shutil.copy(build / "engine/libbipole.so", tmp_path)
    shutil.copy(build / "io/bipole-vips.so", tmp_path)
    other = {"LD_LIBRARY_PATH": str(tmp_path)}
    assert len(bipole("median", "in", "-o", "out", "--device", "cpu", env=other, cwd=tmp_path).stdout.split()) == 3


def test_a_file_that_a_parameter_names_is_a_setting(bipole, tmp_path):
    call = [
        "calibrate",
        fill_directory(tmp_path / "in", 2),
        "-o",
        tmp_path / "out",
        "--white",
        tmp_path / "white.png",
    ]
    for side, written in ((255, 2), (None, 0), (128, 2)):
        if side:
            save(tmp_path / "white.png", make_noise(30, 40, 3) // 9 + side // 2)
        assert bipole(*call).stdout.count(".tif") == written


@pytest.mark.usefixtures("needs_gdal")
def test_data_file_behind_a_named_header_is_a_setting(bipole, tmp_path):
    fill_directory(tmp_path / "in", 1)
    (tmp_path / "white.hdr").write_text(
        "ENVI\nsamples=40\nlines=30\nbands=3\ndata type=12\ninterleave=bsq\nbyte order=0"
    )
    results = []
    for white in 2000, 4000:
        np.full((3, 30, 40), white, "<u2").tofile(tmp_path / "white.img")
        bipole("calibrate", "in", "-o", "out", "--white=white.hdr", cwd=tmp_path)
        results.append(tifffile.imread(tmp_path / "out/0.tif"))
    np.testing.assert_allclose(results[0], 2 * results[1])


def test_input_replaced_with_the_same_size_and_time_is_processed_again(bipole, tmp_path):
    for value in 1, 2:
        source = save(tmp_path / "a.tif", np.full((4, 4), value, np.uint8))
        os.utime(source, (0, 0))
        bipole("median", source, "-o", "out/", cwd=tmp_path)
        assert load(tmp_path / "out/a.png")[0, 0] == value


def test_changed_module_makes_the_results_again(launch, build, tmp_path):
    for part in [build / "cli/bipole", build / "engine/libbipole.so", *build.glob("io/*.so")]:
        (tmp_path / part.parent.name).mkdir(exist_ok=True)
        shutil.copy(part, tmp_path / part.parent.name)
    call = [
        tmp_path / "cli/bipole",
        "median",
        fill_directory(tmp_path / "in", 1),
        "-o",
        tmp_path / "out",
        "--device=cpu",
    ]
    assert [bool(launch(*call).stdout) for _ in range(2)] == [True, False]
    next(tmp_path.glob("io/*.so")).touch()
    assert launch(*call).stdout


def test_signal_leaves_no_temporary_files(command, tmp_path):
    call = [
        *command,
        "median",
        fill_directory(tmp_path / "in", 40, width=3000),
        "-o",
        tmp_path / "out",
        "--radius=1",
    ]
    with subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.terminate()
        assert process.communicate()[1] == b""
    assert not list(tmp_path.glob("out/.bipole/*.drafts"))


def test_a_result_that_was_edited_is_replaced_only_on_request(run, tmp_path):
    edited = save(tmp_path / "out/1.png", make_noise(5, 5)).read_bytes()
    assert run("--radius", 1, status=1) == ["0.png", "2.png"]
    assert "out/1.png: this file was not made from in/1.png" in run.stderr
    assert (tmp_path / "out/1.png").read_bytes() == edited
    assert run("--radius", 1, "--overwrite") == ["1.png"]


def test_the_result_of_another_input_of_that_name_is_kept(run, bipole, tmp_path):
    before = load_images(tmp_path / "out")
    bipole("median", save(tmp_path / "0.jpg", make_noise(5, 5)), "-o", tmp_path / "out", status=1)
    assert load_images(tmp_path / "out") == before


def test_corrupt_records_lose_nothing(run, tmp_path):
    for seed, record in enumerate((tmp_path / "out/.bipole").iterdir()):
        record.write_bytes(random.Random(seed).randbytes(200 * seed))
    assert run(status=1) == []
    assert len(run("--overwrite")) == 3


@pytest.mark.parametrize("devices", ["cpu", "cpu,cpu"])
def test_a_kill_at_any_moment_leaves_whole_files_and_the_next_run_finishes(bipole, command, tmp_path, devices):
    source, out, dice = fill_directory(tmp_path / "in", 60, width=200), tmp_path / "out", random.Random(8)
    wholes = {}
    for radius in (1, 2):
        bipole("median", source, "-o", tmp_path / f"whole{radius}", "--radius", radius, "--device", "cpu")
        wholes[radius] = load_images(tmp_path / f"whole{radius}")

    for radius in (1, 2, 2, 1, 2, 1):
        call = ["median", source, "-o", out, "--radius", str(radius), "--device", devices, "--report"]
        with subprocess.Popen([*command, *call], stdout=subprocess.PIPE) as process:
            for _ in range(dice.randrange(1, 20)):
                process.stdout.readline()
            process.send_signal(signal.SIGKILL)
            process.stdout.read()  # until the workers are gone too
        assert set(list_visible(out)) <= {*wholes[1], "index.html", "index-files"}
        assert all(image in (wholes[1][name], wholes[2][name]) for name, image in load_images(out).items())

    bipole(*call)
    assert load_images(out) == wholes[1]
    assert len(os.listdir(out / "index-files")) == 120
    assert not list(out.glob(".bipole/*.drafts"))


# The present options name the owner as seen from outside, whom an ordinary user's namespace does not know.
REMOUNT = "mount --options-mode ignore -o remount"


@pytest.fixture
def on_small_disk(command, tmp_path):
    """The output of shell lines in which `bipole` is the command, and disk/ a file system of 400 KB."""
    (tmp_path / "disk").mkdir()
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.getuid() else [])]
    mount = "mount -t tmpfs -o size=400k none disk"
    if len(command) > 1 or subprocess.run([*unshare, "sh", "-c", mount], cwd=tmp_path).returncode:
        pytest.skip("no file system can be mounted for the command")

    def run(lines):
        script = f'bipole() {{ {shlex.join(command)} "$@"; echo "status $?"; }}; {mount}\n{lines}'
        options = {"cwd": tmp_path, "env": os.environ | {"LC_ALL": "C"}, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.check_output([*unshare, "sh", "-c", script], **options)

    return run


@pytest.mark.parametrize("suffix", ["png", "tif", "jp2"])
def test_a_full_disk_leaves_whole_files_and_the_next_run_finishes(bipole, on_small_disk, request, tmp_path, suffix):
    if suffix == "jp2":
        request.getfixturevalue("needs_gdal")
    call = f"median in --radius 1 --device cpu --format {suffix} -o"
    fill_directory(tmp_path / "in", 20, width=500)
    bipole(*call.split(), "whole", cwd=tmp_path)
    output = on_small_disk(
        f"bipole {call} disk; cp -a disk full; {REMOUNT},size=9m disk; bipole {call} disk; cp -a disk later"
    )
    first, second, _ = output.split("status ")
    assert (second[0], output[-2]) == ("1", "0")
    assert ("cannot be written" if suffix == "jp2" else "No space left") in first
    assert ".drafts" not in first
    assert len(list_visible(tmp_path / "full")) < 20 == len(list_visible(tmp_path / "later"))
    assert not list(tmp_path.glob("full/.bipole/*.drafts"))
    for path in [*tmp_path.glob("full/[0-9]*"), *tmp_path.glob("later/[0-9]*")]:
        assert path.read_bytes() == (tmp_path / "whole" / path.name).read_bytes()


def test_a_read_only_directory_is_rejected_at_once(on_small_disk, tmp_path):
    fill_directory(tmp_path / "in", 3)
    output = on_small_disk(f"{REMOUNT},ro disk; bipole median in -o disk --report; ls -A disk")
    assert output == "bipole: disk: cannot make this folder, or write in it: Read-only file system\nstatus 1\n"
