"""Where the tests find the build and outside data, and how they start programs."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def checkout():
    return CHECKOUT


@pytest.fixture(scope="session")
def build():
    """The build directory, $BIPOLE_BUILD."""
    return (CHECKOUT / os.environ.get("BIPOLE_BUILD", "build")).resolve()


@pytest.fixture(scope="session")
def data():
    """The directory of outside data, $BIPOLE_DATA. A test that asks for it is skipped where it is absent."""
    directory = (CHECKOUT / os.environ.get("BIPOLE_DATA", "../shared/data")).resolve()
    if not directory.is_dir():
        pytest.skip("BIPOLE_DATA names no folder")
    return directory


@pytest.fixture(scope="session")
def launcher():
    """The argv of $BIPOLE_LAUNCHER, which goes in front of every program of the build or of GIMP."""
    return shlex.split(os.environ.get("BIPOLE_LAUNCHER", ""))


@pytest.fixture(scope="session")
def launch(launcher):
    """Runs a program, and fails unless it exits with `status` (None allows any). `env` adds variables."""

    def run(*command, status=0, env=None, **options):
        finished = subprocess.run(
            [*launcher, *map(str, command)],
            env={**os.environ, "LC_ALL": "C.UTF-8", "LANGUAGE": "", **(env or {})},
            capture_output=True,
            text=True,
            errors="surrogateescape",
            timeout=600,
            **options,
        )
        assert status in (None, finished.returncode), f"exit status {finished.returncode}:\n{finished.stderr}"
        return finished

    return run


@pytest.fixture(scope="session")
def bipole(launch, build):
    """Runs the command as `launch` does: bipole("contours", photograph, "-o", lines, "--threshold", 0.2)."""
    return lambda *arguments, **options: launch(build / "cli/bipole", *arguments, **options)


@pytest.fixture(scope="session")
def command(launcher, build):
    """The argv that starts the command, for a test that needs pipes, signals or another program in front."""
    return [*launcher, str(build / "cli/bipole")]


@pytest.fixture(scope="session")
def needs():
    """Skips the test unless a program is installed."""
    return lambda program: shutil.which(program) or pytest.skip(f"no {program}")


@pytest.fixture(scope="session")
def available_components(bipole):
    """The subjects of `bipole check` that it does not call unusable."""
    return {line.split(" ")[0] for line in bipole("check").stdout.splitlines() if "not in use" not in line}


@pytest.fixture(scope="session")
def has_gpu(available_components):
    return "GPU" in available_components


@pytest.fixture(scope="session")
def needs_gdal(available_components):
    """Skips the test for a build without the GDAL module."""
    if "GDAL" not in available_components:
        pytest.skip("no GDAL")


@pytest.fixture(scope="session", params=["cpu", "cuda"])
def device(request):
    """Each device in turn."""
    if request.param == "cuda" and not request.getfixturevalue("has_gpu"):
        pytest.skip("no GPU")
    return request.param
