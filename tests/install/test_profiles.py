"""The installer's links in GIMP's profiles, across an upgrade of GIMP."""

import os
import shutil
import subprocess

import pytest


class Installation:
    """Runs the functions of tools/install/prefix.sh for one prefix, with a mock plug-in."""

    def __init__(self, checkout, home, name, padding=""):
        self.checkout, self.home, self.prefix, self.padding = checkout, home, home / name, padding
        self.plug_in = self.prefix / "lib/bipole/plug-ins/bipole"

    def run(self, script):
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.home), "prefix": str(self.prefix)}
        command = ["bash", "-euc", f"source tools/lib/common.sh; source tools/install/prefix.sh; {script}"]
        return subprocess.run(command, cwd=self.checkout, env=environment, capture_output=True, text=True)

    def install(self, series):
        get_plug_in(self.home, series).parent.mkdir(parents=True, exist_ok=True)
        return self.run(f"""
            get_gimp_series() {{ echo {series}; }}
            remove_recorded
            program=$prefix/lib/bipole/plug-ins/bipole/bipole
            mkdir -p "$(dirname "$program")"
            printf '\\0libbipole.so\\0%s\\0' "$prefix{self.padding}/lib/bipole" >"$program"
            record_installed "$program"
            link_into_gimp""")

    def uninstall(self):
        self.run("uninstall_files").check_returncode()


def get_plug_in(home, series):
    return home / ".config/GIMP" / series / "plug-ins/bipole"


def upgrade_gimp(home):
    """As GIMP 3.2 does at its first start, this copies through links."""
    shutil.copytree(home / ".config/GIMP/3.0", home / ".config/GIMP/3.2")


@pytest.fixture(params=["", "////"], ids=["source", "tarball"])
def upgraded(request, checkout, tmp_path):
    installation = Installation(checkout, tmp_path, "it's a [prefix]", request.param)
    installation.install("3.0").check_returncode()
    upgrade_gimp(tmp_path)
    return installation


@pytest.mark.parametrize("series", ["3.0", "3.2"])
def test_reinstalling_links_every_profile(upgraded, tmp_path, series):
    for _ in range(2):
        upgraded.install(series).check_returncode()
        assert (
            get_plug_in(tmp_path, "3.0").readlink() == get_plug_in(tmp_path, "3.2").readlink() == upgraded.plug_in
        )


def test_uninstalling_removes_the_copy(upgraded, tmp_path):
    upgraded.uninstall()

    assert not list(tmp_path.glob(".config/GIMP/*/plug-ins/*"))


def test_another_prefix_replaces_the_copy(upgraded, checkout, tmp_path):
    other = Installation(checkout, tmp_path, "other")
    other.install("3.2").check_returncode()
    upgraded.uninstall()

    assert get_plug_in(tmp_path, "3.2").readlink() == other.plug_in


def test_uninstalling_another_prefix_keeps_the_copy(upgraded, checkout, tmp_path):
    Installation(checkout, tmp_path, "").uninstall()

    assert (get_plug_in(tmp_path, "3.2") / "bipole").exists()


@pytest.mark.parametrize("name", ["bipole", "notes.txt"])
def test_users_own_file_is_kept(upgraded, tmp_path, name):
    path = get_plug_in(tmp_path, "3.2") / name
    path.write_text("mine")

    assert "is in the way" in upgraded.install("3.2").stderr
    upgraded.uninstall()
    assert path.read_text() == "mine"
