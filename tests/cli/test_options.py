"""Options, help, exit status and `bipole check`."""

import os
import re
import shutil
import subprocess

import pytest
from sample_files import load

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
REQUIRED_PARAMETERS = {
    "calibrate": ["--gain=2"],
    "zones": ["--training=picture.png"],
    "knn": ["--guide=picture.png"],
}
REQUIRED_PARAMETERS["snap-selection"] = ["--selection=picture.png"]


@pytest.fixture(scope="module")
def reference(launch, build):
    return launch(build / "cli/write-reference").stdout


@pytest.fixture(scope="module")
def declared(reference):
    """{filter: {parameter: default}}"""
    return {
        re.search(r"`bipole (\S+)`", section)[1]: dict(
            re.findall(r"^\| `(\S+)` \|.*?\|.*?\| (\S*) ", section, re.M)
        )
        for section in reference.split("\n## ")[1:]
    }


def test_the_reference_page_is_current(reference, checkout):
    page = (checkout / "docs/reference.md").read_text()
    assert page == reference, "run: build/cli/write-reference > docs/reference.md"


def test_help_lists_every_filter_and_parameter(bipole, declared):
    assert declared
    overview = bipole("--help").stdout
    for name, defaults in declared.items():
        page = bipole(name, "--help").stdout
        assert f"\n  {name} " in overview
        assert set(defaults) <= set(re.findall(r"^  --(\S+)", page, re.M))
        assert max(map(len, (overview + page).splitlines())) <= 80


@pytest.mark.skipif(not shutil.which("groff"), reason="groff is not installed")
def test_the_man_page_renders_every_word_of_the_help(bipole, declared, launch, build):
    source = launch(build / "cli/write-manual").stdout
    command = ["groff", "-man", "-ww", "-Tutf8", "-P-cbou"]
    rendered = subprocess.run(command, input=source, capture_output=True, encoding="utf-8", check=True)
    assert rendered.stderr == ""
    page = " ".join(rendered.stdout.split())
    for call in [[], *([name] for name in declared)]:
        text = bipole(*call, "--help").stdout
        _usage, *blocks = re.sub(r"^[A-Z][a-z ]+:\n", "", text, flags=re.M).split("\n\n")
        assert len(blocks) >= 4
        for block in blocks:
            assert " ".join(block.split()) in page


def test_spelling_out_the_defaults_changes_nothing(bipole, declared, image_file, tmp_path):
    for name, defaults in declared.items():
        assert "device" in defaults
        options = [f"--{parameter}={value}" for parameter, value in defaults.items()]
        needs = REQUIRED_PARAMETERS.get(name, [])
        bipole(name, image_file, "-o", tmp_path / "plain.tif", *needs, cwd=tmp_path)
        bipole(name, *options, image_file, "--output", tmp_path / "spelled.tif", *needs, cwd=tmp_path)
        assert (tmp_path / "spelled.tif").read_bytes() == (tmp_path / "plain.tif").read_bytes()


def test_version(bipole):
    assert re.fullmatch(r"bipole \d+\.\d+\.\d+\n", bipole("--version").stdout)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("", "name a filter"),
        ("blur picture.png -o a.png", "no filter 'blur'"),
        ("check now", "no arguments"),
        ("contours -o a.png", "input"),
        ("contours picture.png", "-o OUTPUT"),
        ("contours picture.png -o", "-o"),
        ("contours picture.png -o a.doc", "a.doc: end the name"),
        ("contours picture.png -o a", "a: end the name"),
        ("contours picture.png -o a/ --format doc", "'doc' is not a format"),
        ("contours picture.png -o a.png --format tif", "different formats"),
        ("contours picture.png picture.png -o a.png", "several inputs need a folder"),
        ("contours picture.png -o a.png --detail 0.5", "--detail"),
        ("contours picture.png -o a.png --working-size -1", "working-size"),
        ("contours picture.png -o a.png --working-size 1.5", "working-size"),
        ("contours picture.png -o a.png --thin perhaps", "thin"),
        ("segment picture.png -o a.png --detail 2", "detail"),
        ("segment picture.png -o a.png --detail nan", "detail"),
        ("segment picture.png -o a.png --detail 0,5", "detail"),
        ("segment picture.png -o a.png --result everything", "labels"),
        ("contours . -o a.png", "needs a folder as output"),
        ("zones picture.png -o a/ --stack --no-stack", "exclude each other"),
        ("contours . -o .", "need another folder"),
        ("contours picture.png -o a.png --report", "a report needs a folder"),
        ("contours picture.png -o a/ --truth gone", "--truth takes a folder"),
        ("segment picture.png -o a/ --truth .", "white lines on black"),
        ("contours picture.png -o a/ --truth . --style transparent", "white lines on black"),
        ("contours picture.png -o a/ --device 0,,1", "numbers such as 0,1"),
        ("contours picture.png -o a/ --device all,0", "numbers such as 0,1"),
        ("median picture.png -o a.png --then", "no filter ''"),
        ("median picture.png -o a.png --then blur", "no filter 'blur'"),
        ("median picture.png -o a.png --then canny --radius 2", "--radius"),
        ("median picture.png -o a.png --then calibrate", "calibrate cannot be part of a chain"),
        ("sobel picture.png -o a.tif --units data --then canny", "sobel gives plain numbers"),
        ("median picture.png -o a.png" + " --then median" * 8, "may have 8 filters"),
        ("median picture.png picture.png -o -", "one stream"),
        ("segment - -o - --result labels", "no labels or data"),
        ("median - -o - --format png", "not for video"),
        ("median - -o - --device 0,1", "one device"),
        ("canny picture.png -o a.png --colour red", "#rrggbb"),
        ("canny picture.png -o a.png --colour #12345", "#rrggbb"),
    ],
)
def test_a_usage_error_exits_with_2(assert_fails, image_file, call, cause):
    assert cause in assert_fails(*call.split(), status=2)


def test_a_parameter_without_effect_is_reported(bipole, image_file, tmp_path):
    finished = bipole("segment", image_file, "-o", tmp_path / "a.png", "--regions", 2, "--detail", 0.9)
    assert "--detail has no effect" in finished.stderr


def test_timing_is_one_line_on_standard_error(bipole, image_file, device, tmp_path):
    finished = bipole("contours", image_file, "-o", tmp_path / "a.png", "--timing", "--device", device)
    assert re.fullmatch(rf"read_ms=[\d.]+ compute_ms=[\d.]+ write_ms=[\d.]+ device={device}\n", finished.stderr)


def test_without_a_gpu_auto_takes_the_cpu_and_cuda_fails(bipole, assert_fails, image_file, tmp_path):
    assert "device=cpu" in bipole("contours", image_file, "-o", tmp_path / "a.png", "--timing", env=NO_GPU).stderr
    assert load(tmp_path / "a.png").any()
    assert re.search(
        "CUDA|GPU|NVIDIA", assert_fails("contours", image_file, "-o", "b.png", "--device", "cuda", env=NO_GPU)
    )


def test_check_says_what_is_missing_and_what_to_do(bipole, tmp_path):
    profile, operations = tmp_path / "profile", tmp_path / "operations"
    environment = {**NO_GPU, "GIMP3_DIRECTORY": str(profile), "GEGL_PATH": str(operations)}
    report = bipole("check", env=environment).stdout
    assert re.search(r"^GPU +not in use: .+\n +CUDA_VISIBLE_DEVICES is set", report, re.M)
    assert re.search(r"^GIMP +3\.", report, re.M)
    assert re.search(r"^Plug-in +not at .+\n +Run install.sh", report, re.M)
    assert re.search(r"^Operations +not in .+\n +GEGL_PATH is set", report, re.M)

    for path in (profile / "plug-ins/bipole/bipole", operations / "bipole-operations.so"):
        path.parent.mkdir(parents=True)
        path.touch(0o755)
        assert f"  {path}\n" in bipole("check", env=environment).stdout


@pytest.mark.parametrize("call", ["--version", "--help", "median --help", "median picture.png -o a.png"])
def test_full_standard_output_is_an_error(command, image_file, call):
    with open("/dev/full", "w") as full:
        options = {"cwd": image_file.parent, "env": os.environ | {"LC_ALL": "C"}, "text": True}
        finished = subprocess.run([*command, *call.split()], stdout=full, stderr=subprocess.PIPE, **options)
    assert finished.returncode == 1
    assert finished.stderr == "bipole: cannot write to standard output: No space left on device\n"


def test_numbers_have_a_decimal_point_in_a_german_locale(bipole, needs, launch, declared, image_file, tmp_path):
    subprocess.run([needs("localedef"), "-i", "de_DE", "-f", "UTF-8", tmp_path / "de_DE.UTF-8"], check=True)
    german = {"LOCPATH": str(tmp_path), "LC_ALL": "de_DE.UTF-8"}
    assert launch("locale", "decimal_point", env=german).stdout == ",\n"
    for name in declared:
        call = [name, image_file, "-o", f"{name}.tif", *REQUIRED_PARAMETERS.get(name, [])]
        assert bipole(*call, env=german, cwd=tmp_path).stdout == bipole(*call, cwd=tmp_path).stdout
    summary = bipole("canny", image_file, "-o", "a.png", env=german, cwd=tmp_path).stdout
    low, high = re.search(r"low (\d\.\d+), high (\d\.\d+)", summary).groups()
    bipole("canny", image_file, "-o", "a.png", "--low", low, "--high", high, env=german, cwd=tmp_path)
