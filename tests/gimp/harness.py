"""Starts the real GIMP with a throw-away profile, and lets tests use its Python API as if they ran inside it."""

import contextlib
import os
import pickle
import re
import shutil
import socket
import subprocess
from pathlib import Path

import numpy as np

CONSOLE = ("gimp-console", "--no-data", "--no-fonts")
TIMEOUT_SECONDS = 180
CALL_OPERATION = "gimp-bipole:call"
REPLY_STATUSES = ("done", "too slow", "too wide", "failed")  # BpReplyStatus

GIMPRC = """
(check-updates no)
(config-version "3.999")
(show-welcome-dialog no)
(save-session-info no)
(debug-policy never)
"""
SAMPLES = {
    "uint8": "u8",
    "uint16": "u16",
    "uint32": "u32",
    "float16": "half",
    "float32": "float",
    "float64": "double",
}
MODELS = {1: "Y'", 2: "Y'A", 3: "R'G'B'", 4: "R'G'B'A"}


def get_stored_model(channels, curve):
    return MODELS[channels].replace("'", "") if curve == "LINEAR" else MODELS[channels]


def make_profile(directory, build, operations=True):
    """Returns the variables with which GIMP finds the built plug-in, and nothing of the user's."""
    plug_in = directory / "profile/plug-ins/bipole/bipole"
    plug_in.parent.mkdir(parents=True)
    plug_in.symlink_to(build / "plugin/procedures/bipole")
    (directory / "profile/gimprc").write_text(GIMPRC)
    if operations:
        # The directory is linked, not the file, since an uninstalled module finds the engine relative to itself.
        (directory / "data/gegl-0.4").mkdir(parents=True)
        (directory / "data/gegl-0.4/plug-ins").symlink_to(build / "plugin/operations")

    return {
        "GIMP3_DIRECTORY": str(directory / "profile"),
        "XDG_DATA_HOME": str(directory / "data"),
        "XDG_CACHE_HOME": str(directory / "cache"),
        "XDG_CONFIG_HOME": str(directory / "config"),
        "LC_ALL": "C.UTF-8",
        "LANGUAGE": "C",
    }


def find_warnings(log):
    """Returns Bipole's warnings. GIMP may close the pipe before the last flush of any plug-in, even its own."""
    return re.findall(r"^\(bipole:(?!.*gimp_flush).*", log, re.M)


class Remote:
    """An object in GIMP's Python."""

    def __init__(self, exchange, handle):
        self._exchange, self._handle = exchange, handle

    def __getattr__(self, name):
        if name.startswith("_"):
            raise AttributeError(name)
        return self._exchange(self, name, (), {})

    def __call__(self, *arguments, **keywords):
        return self._exchange(self, None, arguments, keywords)

    def __eq__(self, other):
        return isinstance(other, Remote) and self._handle == other._handle

    def __hash__(self):
        return self._handle


def connect(stream):
    """Returns the module `gimp_server`, at the other end of `stream`."""

    class Pickler(pickle.Pickler):
        def persistent_id(self, value):
            return value._handle if isinstance(value, Remote) else None

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, handle):
            return Remote(exchange, handle)

    def exchange(*request):
        Pickler(stream, protocol=4).dump(request)
        stream.flush()
        value, failure = Unpickler(stream).load()
        if failure:
            raise RuntimeError(failure)
        return value

    return Remote(exchange, 0)


class ProcedureError(Exception):
    pass


class Session:
    """A running GIMP. `api` is its module gi.repository.Gimp, and pixels are arrays of rows, columns, channels."""

    def __init__(self, server, directory):
        self.server, self.api, self.directory = server, server.Gimp, directory

    def read_log(self):
        return (self.directory / "log").read_text(errors="replace")

    def call(self, name, **arguments):
        status, values = self.server.call_procedure(name, **arguments)
        if status != "success":
            raise ProcedureError(f"{status}: {values}")
        return values

    def run(self, name, *drawables, **parameters):
        return self.call(f"bipole-{name}", image=drawables[0].get_image(), drawables=list(drawables), **parameters)

    def run_filter(self, name, drawable, **parameters):
        return self.run(name, drawable, **parameters)["layer"]

    def new_drawable_filter(self, name, layer, **parameters):
        """A drawable filter for `layer`, not yet merged or appended."""
        live = self.api.DrawableFilter.new(layer, name, "")
        for key, value in parameters.items():
            self.server.set_parameter(live.get_config(), key, value)
        return live

    @contextlib.contextmanager
    def record_replies(self, any_layer):
        """Yields a list that receives the status of each request that GIMP's own process has served meanwhile."""

        def read_replies():
            return set(
                self.new_drawable_filter(CALL_OPERATION, any_layer)
                .get_config()
                .get_property("replies")
                .splitlines()
            )

        statuses, earlier = [], read_replies()
        yield statuses
        statuses += [REPLY_STATUSES[int(reply.split(",")[1])] for reply in read_replies() - earlier]

    def new_layer(self, pixels, image=None, name="Photo", group=None):
        """A layer on top of `image` or `group`; by default a new one of the pixels' own size and type."""
        height, width, channels = np.atleast_3d(pixels).shape
        base = "GRAY" if channels < 3 else "RGB"
        if image is None:
            precision = getattr(self.api.Precision, f"{SAMPLES[pixels.dtype.name].upper()}_NON_LINEAR")
            image = self.api.Image.new_with_precision(
                width, height, getattr(self.api.ImageBaseType, base), precision
            )
        kind = getattr(self.api.ImageType, f"{base}{'' if channels % 2 else 'A'}_IMAGE")
        layer = self.api.Layer.new(image, name, width, height, kind, 100, self.api.LayerMode.NORMAL)
        image.insert_layer(layer, group, 0)
        self.server.write(layer, f"{MODELS[channels]} {SAMPLES[pixels.dtype.name]}", pixels.tobytes())
        return layer

    def new_group(self, image, name, layers):
        """`layers` maps names to pixels, from the top down."""
        group = self.api.GroupLayer.new(image, name)
        image.insert_layer(group, None, 0)
        for key, pixels in reversed(layers.items()):
            self.new_layer(pixels, image, key, group)
        return group

    def new_stored_layer(self, pixels, curve="NON_LINEAR"):
        """A layer in a new image, whose stored values are `pixels`."""
        layer = self.new_layer(pixels)
        if curve == "LINEAR":
            sample = SAMPLES[pixels.dtype.name]
            layer.get_image().convert_precision(getattr(self.api.Precision, f"{sample.upper()}_LINEAR"))
            self.server.write(layer, f"{get_stored_model(pixels.shape[2], curve)} {sample}", pixels.tobytes())
        return layer

    def read_pixels(self, drawable, channels=3, dtype="uint8", model=None):
        data = self.server.read(drawable, f"{model or MODELS[channels]} {SAMPLES[dtype]}")
        return np.frombuffer(data, dtype).reshape(drawable.get_height(), drawable.get_width(), channels)

    def read_values(self, layer):
        """The first channel of a layer of floats, beneath its live filters."""
        return self.read_pixels(layer, 2 if layer.is_gray() else 4, "float32")[..., 0]

    def read_intensities(self, channel):
        """A mask or the selection, from 0 to 1."""
        return self.read_pixels(channel, 1, "float32", "Y")[..., 0]

    def write_intensities(self, channel, intensities):
        self.server.write(channel, "Y float", intensities.astype("float32").tobytes())

    def add_mask(self, layer, intensities):
        mask = layer.create_mask(self.api.AddMaskType.WHITE)
        layer.add_mask(mask)
        self.write_intensities(mask, intensities)
        return mask

    def get_metadata(self, layer):
        return bytes(byte % 256 for byte in layer.get_parasite("bipole-bands").get_data()).decode()

    def read_visible(self, image, channels=3, dtype="uint8"):
        return self.read_pixels(self.api.Layer.new_from_visible(image, image, "Visible"), channels, dtype)

    def select(self, image, x, y, width, height):
        image.select_rectangle(self.api.ChannelOps.REPLACE, x, y, width, height)

    def make_indexed(self, image):
        image.convert_indexed(
            self.api.ConvertDitherType.NONE, self.api.ConvertPaletteType.GENERATE, 32, False, False, ""
        )

    def load(self, path):
        return self.api.file_load(self.api.RunMode.NONINTERACTIVE, self.file(path))

    def open_bands(self, path):
        return self.call("bipole-open-bands", file=str(path))["image"]

    def export_bands(self, path, *layers):
        self.run("export-bands", *layers, file=str(path))
        return path

    def reopen(self, image, path):
        self.api.file_save(self.api.RunMode.NONINTERACTIVE, image, self.file(path))
        return self.load(path)

    def file(self, path):
        return self.server.Gio.File.new_for_path(str(path))


@contextlib.contextmanager
def start_gimp(directory, build, program, operations=True, **variables):
    """`program` is the argv that starts GIMP. It gets `directory` for its profile, and `variables` besides."""
    environment = os.environ | make_profile(directory, build, operations) | variables
    shutil.copy(Path(__file__).with_name("gimp_server.py"), directory)
    address = str(directory / "socket")
    script = (
        f"import sys; sys.path.insert(0, {str(directory)!r}); import gimp_server; gimp_server.serve({address!r})"
    )
    command = [*program, "--batch-interpreter", "python-fu-eval", "-b", script, "--quit"]

    with socket.socket(socket.AF_UNIX) as listener, open(directory / "log", "wb") as log:
        listener.bind(address)
        listener.listen()
        listener.settimeout(TIMEOUT_SECONDS)
        process = subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        try:
            connection, _ = listener.accept()
            connection.settimeout(TIMEOUT_SECONDS)
            with connection, connection.makefile("rwb") as stream:
                yield Session(connect(stream), directory)
            process.wait(TIMEOUT_SECONDS)
        finally:
            process.kill()
            process.wait()
