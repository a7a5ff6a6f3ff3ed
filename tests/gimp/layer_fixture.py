"""A layer in any configuration that a filter may receive, and a plain layer that looks the same."""

import numpy as np
from harness import SAMPLES, get_stored_model

LAYER_FACTORS = {
    "model": ("rgb", "grey", "indexed"),
    "dtype": tuple(SAMPLES),
    "curve": ("NON_LINEAR", "LINEAR"),
    "alpha": ("opaque", "alpha", "holes"),
    "selection": ("unselected", "rectangle", "feathered"),
    "offset": ("aligned", "inside", "overhanging"),
    "group": ("ungrouped", "child", "group"),
    "mask": ("unmasked", "masked", "disabled"),
    "locks": ("unlocked", "content", "alpha-lock", "position", "visibility"),
    "size": ("1x1", "1x23", "19x1", "3x5", "37x29", "131x67"),
}
LOCKS = {"content": "content", "alpha-lock": "alpha", "position": "position", "visibility": "visibility"}


def get_precision(image):
    """An image's sample type and transfer curve."""
    sample, curve = image.get_precision().value_nick.upper().replace("-", "_").split("_", 1)
    return next(dtype for dtype in SAMPLES if SAMPLES[dtype] == sample.lower()), curve


def get_full_scale(dtype):
    return np.iinfo(dtype).max if np.issubdtype(dtype, np.integer) else 1


def read_stored(gimp, drawable):
    """The samples of a drawable as they are stored, and the colours of an indexed one."""
    dtype, curve = get_precision(drawable.get_image())
    channels = (1 if drawable.is_gray() else 3) + drawable.has_alpha()
    return gimp.read_pixels(drawable, channels, dtype, get_stored_model(channels, curve))


def make_patches(width, height, colours, dtype):
    """Four colours in slanting patches. They use the whole depth of `dtype`."""
    y, x = np.mgrid[:height, :width]
    palette = np.array([[0.81, 0.23, 0.17], [0.13, 0.52, 0.87], [0.47, 0.91, 0.33], [0.29, 0.07, 0.61]])
    pixels = palette[(3 * x + y > 1.7 * width) + 2 * (4 * y - x > 1.5 * height), :colours]
    return (pixels * get_full_scale(dtype)).astype(dtype)


def list_leaves(layers):
    return [
        leaf for layer in layers for leaf in (list_leaves(layer.get_children()) if layer.is_group() else [layer])
    ]


class LayerFixture:
    """`source` is the layer to filter. Its last pixel is always seen, selected and on the canvas."""

    def __init__(self, gimp, case):
        self.gimp, self.case = gimp, case
        self.width, self.height = map(int, case["size"].split("x"))
        self.source = self._new_layer()
        self.image = self.source.get_image()
        self._set_offsets()
        self._add_group()
        self._add_mask()
        self._select()
        if case["locks"] in LOCKS:
            getattr(self.source, f"set_lock_{LOCKS[case['locks']]}")(True)
        self.image.clean_all()

    def _new_layer(self):
        model, alpha = self.case["model"], self.case["alpha"]
        dtype, curve = ("uint8", "NON_LINEAR") if model == "indexed" else (self.case["dtype"], self.case["curve"])
        pixels = make_patches(self.width, self.height, 1 if model == "grey" else 3, dtype)
        if alpha != "opaque":
            pixels = np.dstack([pixels, np.full(pixels.shape[:2], get_full_scale(dtype), dtype)])
        if alpha == "holes":
            pixels[self.height // 4 : self.height // 2 or 1, : self.width // 3, -1] = 0
            pixels[: self.height // 8, :, -1] = 0

        layer = self.gimp.new_stored_layer(pixels, curve)
        if model == "indexed":
            self.gimp.make_indexed(layer.get_image())
        self.visible_pixels = read_stored(self.gimp, layer).copy()
        return layer

    def _set_offsets(self):
        overhang = -(self.width // 3), -(self.height // 4)
        self.x, self.y = {"aligned": (0, 0), "inside": (11, 6), "overhanging": overhang}[self.case["offset"]]
        if self.case["offset"] != "aligned":
            self.image.resize(self.width + 20, self.height + 9, 0, 0)
        self.source.set_offsets(self.x, self.y)

    def _add_group(self):
        self.layer = self.source
        if self.case["group"] != "ungrouped":
            group = self.gimp.new_group(self.image, "Group", {})
            self.image.reorder_item(self.layer, group, 0)
            self.source = group if self.case["group"] == "group" else self.layer

    def _add_mask(self):
        if self.case["mask"] == "unmasked":
            return
        shown = np.full((self.height, self.width), True)
        shown[self.height * 3 // 5 : self.height * 4 // 5, self.width // 2 :] = False
        shown[:, self.width * 5 // 7 : self.width * 6 // 7] = False
        self.gimp.add_mask(self.source, shown)
        self.source.set_apply_mask(self.case["mask"] == "masked")
        if self.case["mask"] == "masked":
            if self.case["alpha"] == "opaque":
                self.visible_pixels = np.dstack(
                    [
                        self.visible_pixels,
                        np.full(shown.shape, get_full_scale(self.visible_pixels.dtype), self.visible_pixels.dtype),
                    ]
                )
            self.visible_pixels[~shown, -1] = 0

    def _select(self):
        if self.case["selection"] != "unselected":
            left, top = self.x + self.width * 2 // 5, self.y + self.height // 3
            self.gimp.select(self.image, left, top, self.width + 2, self.height + 2)
        if self.case["selection"] == "feathered":
            self.gimp.api.Selection.feather(self.image, 1.5)

    def get_selection_coverage(self):
        """The fraction of each of the source's pixels that is selected."""
        canvas = np.pad(self.gimp.read_intensities(self.image.get_selection()), ((self.height, 0), (self.width, 0)))
        return canvas[self.height + self.y :, self.width + self.x :][: self.height, : self.width]

    def get_state(self):
        """Returns the state that no filter may change."""
        source, mask = self.source, self.source.get_mask()
        locks = [getattr(source, f"get_lock_{lock}")() for lock in LOCKS.values()]
        pixels = read_stored(self.gimp, self.layer).tobytes(), mask and self.gimp.read_intensities(mask).tobytes()
        return source.get_name(), source.get_offsets(), locks, pixels, self.image.get_channels()

    def make_reference_layer(self, gimp, in_floats):
        """A plain layer of the visible pixels, in an image of its own. Other colours lie under its clear pixels."""
        pixels = self.visible_pixels.copy()
        if pixels.shape[2] % 2 == 0:
            pixels[pixels[..., -1] == 0, :-1] = get_full_scale(pixels.dtype)
        if in_floats:
            pixels = (pixels / get_full_scale(pixels.dtype)).astype("float32")
        return gimp.new_stored_layer(pixels, get_precision(self.image)[1])
