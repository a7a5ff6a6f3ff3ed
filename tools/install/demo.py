"""Runs inside gimp-console: segments a photograph, and saves the layers in the directory $BIPOLE_DEMO."""

import importlib.util
import os
from pathlib import Path

from gi.repository import Gimp, Gio

RUN_MODE = Gimp.RunMode.NONINTERACTIVE


def find_photograph() -> Path:
    """NASA's public-domain portrait of Eileen Collins, which scikit-image ships."""
    package = importlib.util.find_spec("skimage")
    if not package or not package.origin:
        raise RuntimeError("scikit-image is not installed")
    return Path(package.origin).parent / "data/astronaut.png"


def run(name: str, source: Gimp.Layer, **settings: object) -> None:
    procedure = Gimp.get_pdb().lookup_procedure(name)
    if not procedure:
        raise RuntimeError(f"GIMP has not loaded {name}")
    config = procedure.create_config()
    config.set_core_object_array("drawables", [source])
    for key, value in {"run-mode": RUN_MODE, "image": source.get_image(), **settings}.items():
        config.set_property(key, value)
    if procedure.run(config).index(0) != Gimp.PDBStatusType.SUCCESS:
        raise RuntimeError(Gimp.get_pdb().get_last_error())


def save(image: Gimp.Image, path: Path) -> None:
    if not Gimp.file_save(RUN_MODE, image, Gio.File.new_for_path(str(path))):
        raise RuntimeError(f"cannot save {path}")
    print(f"  {path}", flush=True)


def main() -> None:
    directory = Path(os.environ["BIPOLE_DEMO"])
    directory.mkdir(exist_ok=True)
    image = Gimp.file_load(RUN_MODE, Gio.File.new_for_path(str(find_photograph())))
    (photograph,) = image.get_layers()
    save(image, directory / "photograph.png")

    steps = {
        "contours": ("bipole-contours", {}),
        "outlines": ("bipole-segment", {"result": "outlines"}),
        "segments": ("bipole-segment", {"result": "colours"}),
    }
    for name, (procedure, settings) in steps.items():
        for layer in image.get_layers():
            layer.set_visible(layer == photograph)
        run(procedure, photograph, **settings)
        save(image, directory / f"{name}.png")
    save(image, directory / "layers.xcf")
    image.delete()


main()
