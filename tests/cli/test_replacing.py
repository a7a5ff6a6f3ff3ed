"""What happens to an existing file, its permissions and its sidecars when a result replaces it."""

import os
import struct

import pytest
from sample_files import load, make_noise, save


@pytest.fixture(params=["png", "tif", "jp2", "img"])
def suffix(request):
    if request.param in ("jp2", "img"):
        request.getfixturevalue("needs_gdal")
    return request.param


WORLD_FILE = "1\n0\n0\n-1\n5\n5\n"


@pytest.fixture
def run_median(bipole, tmp_path):
    save(tmp_path / "in.png", make_noise(8, 9))
    return lambda *arguments, **options: bipole("median", "in.png", *arguments, cwd=tmp_path, **options)


def list_names(directory):
    return sorted(os.listdir(directory))


@pytest.mark.parametrize("is_batch", [False, True])
def test_mode_is_kept_and_stale_sidecars_are_removed(run_median, tmp_path, suffix, is_batch):
    output = tmp_path / f"out/in.{suffix}"
    output.parent.mkdir()
    arguments = ["-o", "out/", "--format", suffix] if is_batch else ["-o", output]
    run_median(*arguments)
    expected_names = list_names(output.parent)
    for file in output.parent.glob("in.*"):
        file.chmod(0o604)
    for ending in "aux.xml", "ovr", "MSK":
        output.with_name(f"{output.name}.{ending}").write_text("stale")
    if suffix != "img":
        for world_suffix in f"{suffix[0]}{suffix[-1]}w", f"{suffix}w", "wld", "prj", "RPB":
            output.with_suffix(f".{world_suffix}").write_text(WORLD_FILE)
    run_median(*arguments, "--radius=3")
    assert list_names(output.parent) == expected_names
    assert {file.stat().st_mode & 0o777 for file in output.parent.glob("in.*")} == {0o604}


def test_acl_is_kept(run_median, tmp_path):
    entries = [(1, 6, -1), (2, 4, os.getuid()), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    run_median("-o", "out.png")
    try:
        os.setxattr(tmp_path / "out.png", "system.posix_acl_access", acl)
    except OSError as error:
        pytest.skip(f"the file system has no ACLs: {error}")
    run_median("-o", "out.png")
    assert os.getxattr(tmp_path / "out.png", "system.posix_acl_access") == acl


@pytest.mark.parametrize(
    "names",
    [["out.jpg", "out.wld", "out.prj"], ["out.shp", "out.prj"], ["out.PNG", "out.pgw"], ["out.tab", "out.aux"]],
)
def test_files_of_other_data_sets_stay(run_median, tmp_path, names):
    for name in names:
        (tmp_path / name).write_text(WORLD_FILE)
    for _ in range(2):
        run_median("-o", "out.png")
    assert list_names(tmp_path) == sorted(["in.png", "out.png", *names])


def test_input_is_not_removed_as_a_sidecar(assert_fails, tmp_path):
    save(tmp_path / "a.tif", make_noise(8, 9)).rename(tmp_path / "out.tif.ovr")
    assert "would be read as its sidecar" in assert_fails("median", "out.tif.ovr", "-o", "out.tif")


@pytest.mark.parametrize("target_exists", [False, True])
def test_symbolic_link_stays_and_its_target_is_replaced(run_median, tmp_path, target_exists):
    (tmp_path / "store").mkdir()
    (tmp_path / "out.tif").symlink_to("store/real.tif")
    (tmp_path / "out.tif.aux.xml").write_text("stale")
    if target_exists:
        (tmp_path / "store/real.tif").write_text("older")
    run_median("-o", "out.tif")
    assert (tmp_path / "out.tif").is_symlink()
    assert load(tmp_path / "store/real.tif").shape == (8, 9)
    assert list_names(tmp_path) == ["in.png", "out.tif", "store"]
    assert list_names(tmp_path / "store") == ["real.tif"]


@pytest.mark.parametrize("length", [250, 255])
def test_long_output_name(run_median, tmp_path, suffix, length):
    name = f".{suffix}".rjust(length, "n")
    for _ in range(2):
        run_median("-o", name)
    assert (tmp_path / name).stat().st_size > 0
    assert len(list_names(tmp_path)) == 2 + (suffix == "img")
