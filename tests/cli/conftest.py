import pytest
from sample_files import make_two_halves, save


@pytest.fixture
def image_file(tmp_path):
    return save(tmp_path / "picture.png", make_two_halves())


@pytest.fixture(scope="session")
def copy_image(launch, build):
    """Passes an image through io/ alone. copy-image.c lists the modes."""

    def run(mode, output, *inputs, **options):
        return launch(build / "cli/copy-image", mode, output, *inputs, **options)

    return run


@pytest.fixture
def copy_scene(launch, build, tmp_path):
    """Passes a scene through io/ alone. Returns what copy-scene.c prints, as {first field: [other fields]}."""

    def run(mode, output, *inputs):
        metadata = {}
        for line in launch(build / "cli/copy-scene", mode, output, *inputs, cwd=tmp_path).stdout.splitlines():
            kind, *argv = line.split("\t")
            metadata.setdefault(kind, []).append(argv)
        return metadata

    return run


@pytest.fixture
def assert_fails(bipole, tmp_path):
    """Runs a call that must fail with one line and leave the directory as it was. Returns that line."""

    def read_contents():
        return {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    def run(*arguments, status=1, **options):
        before = read_contents()
        finished = bipole(*arguments, status=status, cwd=tmp_path, **options)
        assert read_contents() == before
        assert finished.stdout == ""
        (line,) = finished.stderr.splitlines()
        assert line.startswith("bipole: ")
        return line

    return run
