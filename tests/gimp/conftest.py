import shutil

import numpy as np
import pytest
import skimage.data
from desktop import PROGRAMS, start_desktop
from dialog_driver import DialogDriver
from harness import CONSOLE, start_gimp
from PIL import Image


@pytest.fixture(scope="session")
def plug_in_build(build):
    if not (build / "plugin/procedures/bipole").exists():
        pytest.skip("the build has no GIMP plug-in")
    return build


@pytest.fixture(scope="session")
def start_console(tmp_path_factory, plug_in_build, launcher):
    def start(*files, wrapper=(), **options):
        program = [*launcher, *wrapper, *CONSOLE, *files]
        return start_gimp(tmp_path_factory.mktemp("gimp"), plug_in_build, program, **options)

    return start


@pytest.fixture(scope="session")
def gimp(start_console):
    """A gimp-console that has loaded the operations, so filters run in its process."""
    with start_console() as session:
        yield session


@pytest.fixture(scope="session")
def gimp_without_operations(start_console):
    """A gimp-console without the operations, so filters run in the plug-in's process."""
    with start_console(operations=False) as session:
        yield session


@pytest.fixture(params=["gimp", "gimp_without_operations"])
def any_gimp(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def needs_desktop(launcher):
    if launcher or not all(map(shutil.which, PROGRAMS)):
        pytest.skip(f"the dialog's tests need {', '.join(PROGRAMS)}")


@pytest.fixture(scope="session")
def gimp_on_desktop(needs_desktop, tmp_path_factory, plug_in_build):
    with start_desktop(tmp_path_factory.mktemp("desktop"), plug_in_build) as both:
        yield both


@pytest.fixture
def driver(gimp_on_desktop):
    driver = DialogDriver(*gimp_on_desktop)
    driver.delete_last_values()
    yield driver
    driver.close_image()


@pytest.fixture(scope="session")
def photograph():
    """Small, but wider and higher than one of GEGL's tiles, and not a whole number of them."""
    return np.asarray(Image.fromarray(skimage.data.astronaut()[:440]).resize((163, 140), Image.LANCZOS))


@pytest.fixture
def run_command(bipole, tmp_path):
    """Returns the result of the `bipole` command for the same pixels."""

    def run(name, pixels, **parameters):
        Image.fromarray(pixels).save(tmp_path / "in.png")
        options = [token for key, value in parameters.items() for token in (f"--{key.replace('_', '-')}", value)]
        bipole(name, tmp_path / "in.png", "-o", tmp_path / "out.png", *options)
        return np.atleast_3d(Image.open(tmp_path / "out.png"))

    return run
