"""Configuring the build when nvcc rejects the default host compiler."""

import os
import subprocess

import pytest

MOCK_NVCC = """#!/bin/sh
case " $* " in
  *" --version "*) echo "Cuda compilation tools, release 13.0, V13.0.88" ;;
  *" --list-gpu-code "*) printf "sm_75\\nsm_86\\nsm_120\\n" ;;
  *" g++-98 "* | *" g++-97 "*) ;;
  *) echo "unsupported GNU version" >&2; exit 1 ;;
esac
"""


@pytest.fixture
def run_with_mock_nvcc(checkout, tmp_path):
    for name in "nvcc", "g++-97", "g++-98", "g++-99":
        (tmp_path / name).write_text(MOCK_NVCC)
        (tmp_path / name).chmod(0o755)
    environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    return lambda *command: subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True)


def test_newest_accepted_host_compiler_is_found(run_with_mock_nvcc, tmp_path):
    assert run_with_mock_nvcc("tools/find-nvcc-host-compiler").stdout == f"{tmp_path}/g++-98\n"


@pytest.mark.parametrize(
    ("query", "expected"),
    [("echo 120,86", ["86", "120"]), ("echo 61,86", ["86"]), ("echo 61", ["75"]), ("exit 1", ["75"])],
)
def test_gpu_code_is_built_for_the_gpus_present(run_with_mock_nvcc, tmp_path, query, expected):
    (tmp_path / "__nvcc_device_query").write_text(f"#!/bin/sh\n{query}\n")
    (tmp_path / "__nvcc_device_query").chmod(0o755)
    assert run_with_mock_nvcc("tools/list-gpu-architectures").stdout.split() == expected


def test_unusable_nvcc_is_an_error_unless_cuda_is_disabled(run_with_mock_nvcc, needs, tmp_path):
    setup = [needs("meson"), "setup", tmp_path / "build", "-Dgimp=disabled", "-Dgdal=disabled"]

    failure = run_with_mock_nvcc(*setup)
    assert failure.returncode == 1
    assert "unsupported GNU version" in failure.stdout
    assert "-Dcuda=disabled" in failure.stdout

    assert run_with_mock_nvcc(*setup, "-Dcuda=disabled", "-Dcuda_ccbindir=g++-98").returncode == 0
