"""Outputs whose names Bipole derives replace only its own unchanged files, and do not outlive their main output."""

import hashlib
import os
import re
import shlex
import subprocess

import pytest
from sample_files import fill_directory, list_visible, make_noise, save, signal_at_first_file

CALIBRATE = ["calibrate", "--gain=2", "--device=cpu"]
MASK = ["--saturated=true", "--saturation=99"]


@pytest.fixture
def calibrate(bipole, tmp_path):
    fill_directory(tmp_path / "in", 2)
    return lambda *arguments, **options: bipole(*CALIBRATE, *arguments, cwd=tmp_path, **options)


def list_outputs(directory):
    return sorted(set(os.listdir(directory)) - {"in"})


def test_rerun_replaces_and_then_removes_the_secondary_output(calibrate, tmp_path):
    calibrate("in/0.png", "-o", "c.tif", *MASK)
    first = (tmp_path / "c-saturated.tif").read_bytes()
    calibrate("in/1.png", "-o", "c.tif", *MASK)
    assert (tmp_path / "c-saturated.tif").read_bytes() != first
    assert list_outputs(tmp_path) == ["c-saturated.tif", "c.tif"]
    calibrate("in/1.png", "-o", "c.tif")
    assert list_outputs(tmp_path) == ["c.tif"]


def test_plain_filter_removes_the_secondary_output_of_an_analysis(calibrate, bipole, tmp_path):
    calibrate("in/0.png", "-o", "c.tif", *MASK)
    bipole("median", "in/0.png", "-o", "c.tif", cwd=tmp_path)
    assert list_outputs(tmp_path) == ["c.tif"]


@pytest.mark.parametrize("is_edited_output", [False, True])
def test_file_of_the_user_is_neither_replaced_nor_removed(calibrate, assert_fails, tmp_path, is_edited_output):
    if is_edited_output:
        calibrate("in/0.png", "-o", "c.tif", *MASK)
    (tmp_path / "c-saturated.tif").write_text("user data")
    assert "--overwrite" in assert_fails(*CALIBRATE, "in/1.png", "-o", "c.tif", *MASK)
    calibrate("in/1.png", "-o", "c.tif")
    assert (tmp_path / "c-saturated.tif").read_text() == "user data"
    calibrate("in/1.png", "-o", "c.tif", *MASK, "--overwrite")
    assert (tmp_path / "c-saturated.tif").read_bytes().startswith(b"II")


def test_renamed_outputs_inputs_and_outputs_of_others_stay(calibrate, tmp_path):
    calibrate("in/0.png", "-o", "c.tif", *MASK)
    (tmp_path / "c-saturated.tif").rename(tmp_path / "c-copy.tif")
    calibrate("in/0.png", "-o", "c-2.tif", *MASK)
    calibrate("in/0.png", "-o", "c.tif", *MASK)
    expected = list_outputs(tmp_path)
    calibrate("in/0.png", "-o", "c.tiff")
    calibrate("c-saturated.tif", "-o", "c.tif")
    assert list_outputs(tmp_path) == [*expected, "c.tiff"]
    assert len(expected) == 5


@pytest.mark.usefixtures("needs_gdal")
@pytest.mark.parametrize(("output", "unrelated"), [("c.img", "c.hdr"), ("c.hdr", "c.img")])
def test_unrelated_file_is_not_replaced_by_part_of_an_envi_image(
    calibrate, assert_fails, tmp_path, output, unrelated
):
    (tmp_path / unrelated).write_text("#?RADIANCE")
    assert f"{unrelated}: this file was not made" in assert_fails(*CALIBRATE, "in/0.png", "-o", output)
    (tmp_path / unrelated).unlink()
    for _ in range(2):
        calibrate("in/0.png", "-o", output, *MASK)
    assert list_outputs(tmp_path) == ["c-saturated.hdr", "c-saturated.img", "c.hdr", "c.img"]


def test_file_system_without_extended_attributes(calibrate, command, tmp_path):
    (tmp_path / "disk").mkdir()
    shell = ["unshare", "--mount", *(["--map-root-user"] if os.getuid() else []), "sh", "-ec"]
    mount = "mount -t ramfs none disk"
    if len(command) > 1 or subprocess.run([*shell, mount], cwd=tmp_path).returncode:
        pytest.skip("no file system can be mounted for the command")
    call = shlex.join([*command, *CALIBRATE, "in/0.png", "-o", "disk/c.tif"]) + " >/dev/null"
    with_mask = f"{call} {shlex.join(MASK)}"
    script = f"{mount}; {with_mask}; {with_mask}; ls -A disk; {call}; ls -A disk"
    environment = os.environ | {"XDG_STATE_HOME": str(tmp_path / "state"), "LC_ALL": "C"}
    listing = subprocess.check_output([*shell, script], cwd=tmp_path, env=environment, text=True)
    assert listing.split() == ["c-saturated.tif", "c.tif", "c.tif"]


def test_signal_leaves_all_outputs_or_none(command, tmp_path):
    save(tmp_path / "in", make_noise(1500, 1500), format="TIFF")
    signal_at_first_file([*command, *CALIBRATE, "in", "-o", "c.tif", "--compress", *MASK], tmp_path)
    assert list_outputs(tmp_path) in ([], ["c-saturated.tif", "c.tif"])


def test_batch_removes_its_stale_outputs_but_not_edited_ones(calibrate, tmp_path):
    calibrate("in", "-o", "out", *MASK, "--report")
    (tmp_path / "out/1-saturated.tif").write_text("edited")
    calibrate("in", "-o", "out")
    assert list_visible(tmp_path / "out") == ["0.tif", "1-saturated.tif", "1.tif", "index-files"]


def test_batch_replaces_only_its_own_tables(calibrate, tmp_path):
    (tmp_path / "t-1.csv").write_text("user data")
    for output in "first", "second":
        assert "t-1.csv: this file was not made" in calibrate("in", "-o", output, "--table=t.csv", status=1).stderr
        assert list_visible(tmp_path / output) == ["0.tif"]
    assert (tmp_path / "t-1.csv").read_text() == "user data"


def test_named_table_is_rewritten_after_another_run_has_replaced_it(calibrate, tmp_path):
    tables = []
    for source in "in/0.png", "in/1.png", "in/0.png":
        calibrate(source, "-o", "out/", "--table=t.csv")
        tables.append((tmp_path / "t.csv").read_text())
    assert tables[0] == tables[2] != tables[1]


@pytest.mark.parametrize("character", ["n", "é"])
@pytest.mark.parametrize("is_batch", [False, True])
def test_long_names_with_secondary_outputs(calibrate, tmp_path, character, is_batch):
    stems = [character * (244 // len(character.encode())) + ending for ending in ("_a", "_b")]
    (tmp_path / "out").mkdir()
    for index, stem in enumerate(stems):
        (tmp_path / f"in/{index}.png").rename(tmp_path / f"in/{stem}.png")
    calls = [["in", "-o", "out"]] if is_batch else [[f"in/{stem}.png", "-o", f"out/{stem}.tif"] for stem in stems]
    for call in calls * 2:
        calibrate(*call, *MASK)
    masks = set(list_visible(tmp_path / "out")) - {f"{stem}.tif" for stem in stems}
    assert [bool(re.fullmatch(f"{character}+~[0-9a-f]{{8}}-saturated.tif", name)) for name in masks] == [True] * 2
    for call in calls:
        calibrate(*call)
    assert list_visible(tmp_path / "out") == [f"{stem}.tif" for stem in stems]


def test_record_of_version_0_1_identifies_its_outputs(calibrate, checkout, tmp_path):
    record = (checkout / "tests/cli/records-0.1/calibrate").read_bytes()
    (tmp_path / "out/.bipole").mkdir(parents=True)
    for name, size, seconds, nanoseconds in re.findall(rb"(0[-a-z]*\.tif)/(\d+)/(\d+)\.(\d{9})", record):
        path = tmp_path / "out" / name.decode()
        path.write_bytes(bytes(int(size)))
        os.utime(path, ns=(0, int(seconds + nanoseconds)))
    (tmp_path / "t-0.csv").write_text("earlier table")
    key = hashlib.sha1(f"0\0{(tmp_path / 'in/0.png').resolve()}\0".encode()).hexdigest()[:20]
    (tmp_path / "out/.bipole" / key).write_bytes(record)
    assert list_visible(tmp_path / "out") == ["0-saturated.tif", "0.tif"]

    calibrate("in", "-o", "out", "--table=t.csv")
    assert list_visible(tmp_path / "out") == ["0.tif", "1.tif"]
    assert (tmp_path / "out/0.tif").read_bytes().startswith(b"II")
    assert (tmp_path / "t-0.csv").read_text() != "earlier table"


def test_report_does_not_replace_a_table_of_the_same_call(calibrate):
    assert (
        "two results" in calibrate("in/0.png", "-o", "out/", "--report", "--table=out/index.html", status=1).stderr
    )
