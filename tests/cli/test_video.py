"""Frames through pipes."""

import io
import os
import re
import shlex
import subprocess

import numpy as np
import pytest
from PIL import Image
from sample_files import load, make_noise, save


def encode_netpbm(pixels):
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "PPM")
    return stream.getvalue()


@pytest.fixture
def run_pipe(command):
    def run(stream, *call, status=0):
        finished = subprocess.run(
            [*command, *call, "-", "-o", "-"], input=stream, capture_output=True, env=os.environ | {"LC_ALL": "C"}
        )
        assert finished.returncode == status, finished.stderr
        return finished.stdout, finished.stderr.decode()

    return run


@pytest.mark.parametrize("call", ["contours", "median --then canny"])
def test_each_frame_equals_that_image_alone(bipole, run_pipe, device, tmp_path, call):
    frames = [make_noise(40, 60 + number, 3) for number in range(9)] + [
        make_noise(9, 9),
        make_noise(9, 9, dtype=np.uint16),
    ]
    paths = [save(tmp_path / f"{number}.png", frame) for number, frame in enumerate(frames)]
    bipole(*call.split(), *paths, "-o", tmp_path / "out", "--device", "cpu")
    stream, timing = run_pipe(b"".join(map(encode_netpbm, frames)), *call.split(), "--device", device, "--timing")
    assert stream == b"".join(encode_netpbm(load(tmp_path / "out" / path.name)) for path in paths)
    assert timing.endswith(f"device={device}\n")


def test_alpha_travels_as_pam_and_headers_may_hold_comments(run_pipe):
    header = b"P7\nWIDTH 3\nHEIGHT 2\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n"
    frame, grey = header + b"\n #\xff" * 6, b"P5\n3 2\n255\n" + b"\n" * 6
    spelled = frame.replace(b"HEIGHT", b"# a note\nHEIGHT") + b"P5 # a note\n3\t2 255\n" + b"\n" * 6 + b"\n"
    assert run_pipe(spelled, "median")[0] == frame + grey


@pytest.mark.parametrize(
    ("tail", "cause"),
    [
        (b"P6\n4 4\n255\nabc", "it is cut short"),
        (b"P6\n4", "not a raw PPM"),
        (b"P6\n4 4\n1023\n", "not a raw PPM"),
        (b"P7\nWIDTH 4\n", "not a raw PPM"),
        (bytes(5000), "not a raw PPM"),
        (b"P5\n-4 4\n255\n", "past the limit"),
        (b"P6\n400000 400000\n255\n", "past the limit"),
    ],
)
def test_the_frames_before_a_bad_one_are_written(run_pipe, tail, cause):
    good = encode_netpbm(np.full((4, 4), 7, np.uint8)) * 9
    stream, error_message = run_pipe(good + tail, "median", "--device", "cpu", status=1)
    assert stream == good
    assert re.fullmatch(f"bipole: frame 10: .*{cause}.*\n", error_message)


def test_an_empty_stream_is_an_error(run_pipe):
    assert "holds no frame" in run_pipe(b"", "median", status=1)[1]


def test_a_full_disk_ends_the_stream(command):
    with open("/dev/full", "wb") as full:
        call = [*command, "median", "-", "-o", "-", "--device", "cpu"]
        finished = subprocess.run(
            call, input=encode_netpbm(make_noise(9, 9)) * 20, stdout=full, stderr=subprocess.PIPE
        )
    assert finished.returncode == 1
    assert b"frame 1: " in finished.stderr


def test_the_manuals_ffmpeg_pipeline(needs, bipole, command, checkout, tmp_path):
    def ffmpeg(argv):
        subprocess.run([needs("ffmpeg"), "-v", "error", *argv.split()], cwd=tmp_path, check=True)

    ffmpeg("-f lavfi -i testsrc=size=160x120:rate=12:duration=1 -f lavfi -i sine=duration=1 -c:v ffv1 film.mkv")
    (pipeline,) = re.findall(r"```sh\n(ffmpeg .*?)```", (checkout / "docs/batch.md").read_text(), re.DOTALL)
    script = f'set -eo pipefail; bipole() {{ {shlex.join(command)} "$@"; }}\n{pipeline}'
    subprocess.run(["bash", "-c", script], cwd=tmp_path, stdin=subprocess.DEVNULL, check=True)

    for name, form in (("film", "rgb24"), ("lines", "gray")):
        (tmp_path / name).mkdir()
        ffmpeg(f"-i {name}.mkv -pix_fmt {form} {name}/%d.png")
    ffmpeg("-i lines.mkv -map 0:a sound.wav")
    bipole("contours", "film", "-o", "expected", cwd=tmp_path)
    assert len(os.listdir(tmp_path / "lines")) == 12
    for path in (tmp_path / "lines").iterdir():
        assert load(path).any()
        np.testing.assert_array_equal(load(path), load(tmp_path / "expected" / path.name))
