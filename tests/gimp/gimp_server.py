"""The half of the harness that runs in GIMP's Python, which has only the standard library and gi.

It serves the tests' attribute look-ups and calls over a socket. Plain data crosses by value, the rest by handle.
"""

import locale
import pickle
import socket
import sys
import traceback

import gi

gi.require_version("Gimp", "3.0")
gi.require_version("Gegl", "0.4")
from gi.repository import Gegl, Gimp, Gio  # noqa: E402, F401

PLAIN_TYPES = (type(None), bool, int, float, str, bytes, list, tuple, dict)


def set_parameter(config, key, value):
    """A colour is given as text, as it is to the command."""
    setter = config.set_core_object_array if key == "drawables" else config.set_property
    setter(key.replace("_", "-"), Gegl.Color.new(value) if key == "colour" else value)


def call_procedure(name, run_mode="NONINTERACTIVE", **arguments):
    """Returns the status's name, and the return values or the error message."""
    procedure = Gimp.get_pdb().lookup_procedure(name)
    config = procedure.create_config()
    config.set_property("run-mode", getattr(Gimp.RunMode, run_mode))
    for key, value in arguments.items():
        set_parameter(config, key, value)

    values = procedure.run(config)
    if values.index(0) != Gimp.PDBStatusType.SUCCESS:
        return values.index(0).value_nick, Gimp.get_pdb().get_last_error()
    return "success", {
        spec.name: values.get_core_object_array(i) if spec.name in ("layers", "items") else values.index(i)
        for i, spec in enumerate(procedure.get_return_values(), 1)
    }


def get_decimal_point():
    locale.setlocale(locale.LC_ALL, "")
    return locale.localeconv()["decimal_point"]


def get_extent(drawable):
    return Gegl.Rectangle.new(0, 0, drawable.get_width(), drawable.get_height())


def read(drawable, encoding):
    return drawable.get_buffer().get(get_extent(drawable), 1.0, encoding, Gegl.AbyssPolicy.NONE)


def write(drawable, encoding, pixels):
    buffer = drawable.get_buffer()
    buffer.set(get_extent(drawable), encoding, pixels)
    buffer.flush()
    drawable.update(0, 0, drawable.get_width(), drawable.get_height())


def get_strokes(path):
    """The anchors of each stroke as x, y, and whether it is closed."""
    points = map(path.stroke_get_points, path.get_strokes())
    return [(list(zip(xy[2::6], xy[3::6], strict=True)), closed) for _, xy, closed in points]


def serve(address):
    handles = {0: sys.modules[__name__]}

    class Pickler(pickle.Pickler):
        def persistent_id(self, value):
            if type(value) in PLAIN_TYPES:
                return None
            handles[id(value)] = value
            return id(value)

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, handle):
            return handles[handle]

    Gegl.init(None)
    Gimp.get_plug_in().set_pdb_error_handler(Gimp.PDBErrorHandler.PLUGIN)
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        requests, answers = connection.makefile("rb"), connection.makefile("wb")
        while requests.peek(1):
            target, name, arguments, keywords = Unpickler(requests).load()
            try:
                value = getattr(target, name) if name else target(*arguments, **keywords)
                answer = list(value) if isinstance(value, tuple) else value, None  # gi has tuple types of its own
            except Exception:
                answer = None, traceback.format_exc()
            Pickler(answers, protocol=4).dump(answer)
            answers.flush()
