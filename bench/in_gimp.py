"""Timing in the real GIMP, through the tests' harness."""

import contextlib
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from common import BUILD, CHECKOUT, LAUNCHER, time_once_ms
from numpy.typing import NDArray

sys.path.append(str(CHECKOUT / "tests/gimp"))
from desktop import start_desktop  # type: ignore[import-not-found]
from dialog_driver import CANCEL, DialogDriver  # type: ignore[import-not-found]
from harness import CONSOLE, Remote, Session, start_gimp  # type: ignore[import-not-found]
from previews import open_with_two_presets  # type: ignore[import-not-found]


@contextlib.contextmanager
def open_console() -> Iterator[Session]:
    with (
        tempfile.TemporaryDirectory() as directory,
        start_gimp(Path(directory), BUILD, [*LAUNCHER, *CONSOLE]) as gimp,
    ):
        yield gimp


@contextlib.contextmanager
def open_window() -> Iterator[DialogDriver]:
    with tempfile.TemporaryDirectory() as directory, start_desktop(Path(directory), BUILD) as both:
        yield DialogDriver(*both)


def new_source(gimp: Session, pixels: NDArray[Any]) -> Remote:
    source = gimp.new_layer(pixels)
    source.get_image().undo_disable()  # or the history would keep every removed result, and GIMP would swap
    return source


def shift_pixels(gimp: Session, source: Remote) -> None:
    """Makes it another image, so that a filter can reuse nothing."""
    source.offset(True, gimp.api.OffsetType.WRAP_AROUND, gimp.api.context_get_background(), 1, 0)


def time_procedure_ms(gimp: Session, source: Remote, name: str, parameters: dict[str, Any]) -> float:
    image, returned = source.get_image(), {}
    ms = time_once_ms(
        lambda: returned.update(gimp.call(f"bipole-{name}", image=image, drawables=[source], **parameters))
    )
    for layer in returned["layers"]:
        if layer.get_image() != image:
            layer.get_image().delete()
            break
        image.remove_layer(layer)
    return ms


def time_operation_ms(gimp: Session, source: Remote, name: str, parameters: dict[str, Any]) -> float:
    """A GEGL operation, on a copy of the layer."""
    image = source.get_image()

    def work() -> None:
        image.insert_layer(copy := source.copy(), None, 0)
        copy.merge_filter(gimp.new_drawable_filter(name, copy, **parameters))

    ms = time_once_ms(work)
    image.remove_layer(image.get_layers()[0])
    return ms


@contextlib.contextmanager
def make_preview_trigger(
    driver: DialogDriver, name: str, parameters: dict[str, Any], device: str
) -> Iterator[Callable[[], None]]:
    """Returns a function that triggers a new preview. As for a slider, the filter may reuse its work."""
    driver.select_filter(name)
    yield open_with_two_presets(driver, parameters | {"device": "auto"}, parameters | {"device": device})
    driver.close_dialog(CANCEL)
