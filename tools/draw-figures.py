#!/usr/bin/env python3
"""draw-figures.py BIPOLE DIRECTORY [NAME]...: make the manual's images of results, or those named.

The photographs come with Debian's python3-skimage. The gallery also needs python3-sklearn and python-cartopy-data.
"""

import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import skimage.data
import sklearn.datasets
from PIL import Image, ImageDraw, ImageOps
from skimage.segmentation import find_boundaries

GAP = 6
ON_WHITE = "--style black-on-white"
HURRICANE = "/usr/share/cartopy/data/raster/sample/Miriam.A2012270.2050.2km.jpg"
# Fields, woods, water, town and roads, as a sensor sees them and as a map shows them.
CLASS_COLOURS = np.array([(150, 150, 100), (75, 110, 75), (60, 90, 125), (165, 130, 120), (215, 210, 200)])
LEGEND = np.array([(235, 205, 100), (35, 130, 60), (40, 100, 220), (200, 85, 50), (40, 40, 40)], "uint8")

ImageArray = Image.Image


@dataclass
class Montage:
    panels: list[ImageArray]
    column_count: int = 3

    def save(self, path: Path) -> None:
        width, height = self.panels[0].width + GAP, self.panels[0].height + GAP
        rows = len(self.panels) // self.column_count
        montage = Image.new("RGB", (self.column_count * width - GAP, rows * height - GAP), "grey")
        for i, panel in enumerate(self.panels):
            montage.paste(panel, (i % self.column_count * width, i // self.column_count * height))
        montage.save(path, optimize=True, quality=90, subsampling=0)


def run(call: str, source: ImageArray, suffix: str = "png", **others: ImageArray) -> dict[str, ImageArray]:
    """`others` are parameters that name an image. Returns the results by their names, the main one as "out"."""
    with tempfile.TemporaryDirectory() as directory:
        for name, image in (others | {"in": source}).items():
            image.save(f"{directory}/{name}.png")
        options = [*call.split(), *(f"--{name}={directory}/{name}.png" for name in others)]
        subprocess.run(
            [sys.argv[1], *options, f"{directory}/in.png", "-o", f"{directory}/out.{suffix}"], check=True
        )
        return {path.stem: Image.open(path).copy() for path in Path(directory).glob("out*")}


def composite_on_chequers(image: ImageArray) -> ImageArray:
    chequers = 255 - 24 * ((np.indices(image.size[::-1]) // 12).sum(0) % 2)
    return Image.alpha_composite(to_display(chequers).convert("RGBA"), image.convert("RGBA"))


def to_display(levels: np.ndarray) -> ImageArray:
    return Image.fromarray(levels.clip(0, 255).round().astype("uint8"))


def make_comparison(source: ImageArray, *calls: str, column_count: int = 3) -> Montage:
    return Montage([source, *(composite_on_chequers(run(call, source)["out"]) for call in calls)], column_count)


def load_portrait() -> ImageArray:
    return Image.fromarray(skimage.data.astronaut()[:400, :480])


def load_bust() -> ImageArray:
    return Image.fromarray(skimage.data.astronaut()[10:330, 80:360])


def load_cup() -> ImageArray:
    return Image.fromarray(skimage.data.coffee()[:, 40:540]).resize((350, 280), Image.Resampling.LANCZOS)


def load_wall() -> ImageArray:
    return Image.fromarray(skimage.data.brick()[:256, :256])


def add_specks() -> ImageArray:
    pixels = skimage.data.astronaut()[20:260, 90:370].copy()
    rng = np.random.default_rng(1).random(pixels.shape[:2])
    pixels[rng < 0.03], pixels[rng > 0.97] = 0, 255
    return Image.fromarray(pixels)


def make_scene() -> tuple[np.ndarray, ImageArray]:
    """The classes from 0, and their noisy image."""
    plan = Image.new("L", (300, 240))
    draw = ImageDraw.Draw(plan)
    draw.ellipse((-50, -40, 110, 90), 1)
    draw.polygon([(190, 240), (205, 175), (260, 150), (300, 165), (300, 240)], 1)
    draw.polygon([(170, 25), (260, 15), (275, 80), (215, 100), (165, 75)], 3)
    draw.line([(x, 165 - x / 6 + 18 * np.sin(x / 28)) for x in range(-6, 310, 3)], 2, 11, "curve")
    draw.ellipse((40, 165, 120, 220), 2)
    draw.line([(0, 110), (130, 95), (215, 55), (300, 40)], 4, 2)
    draw.line([(135, 0), (130, 95), (160, 240)], 4, 2)
    classes = np.asarray(plan)
    return classes, to_display(CLASS_COLOURS[classes] + np.random.default_rng(1).normal(0, 13, (*classes.shape, 3)))


def zones() -> Montage:
    classes, scene = make_scene()
    y, x = np.indices(classes.shape)
    strokes = (abs(x - 75) < 2) & (abs(y - 120) < 95) | (abs(y - 50) < 2) & (abs(x - 205) < 50)
    samples = Image.fromarray(np.dstack([LEGEND[classes], 255 * strokes.astype("uint8")]))
    maps = run("zones --result colours", scene, training=samples)
    painted = Image.alpha_composite(scene.convert("RGBA"), samples)
    return Montage([painted, maps["out"], to_display(255 * np.asarray(maps["out-confidence"]))])


def knn() -> Montage:
    classes, scene = make_scene()
    rng = np.random.default_rng(2)
    guesses = np.where(rng.random(classes.shape) < 0.25, rng.integers(0, 5, classes.shape), classes)
    speckled = Image.fromarray(LEGEND[guesses])
    return Montage([speckled, run("knn", speckled)["out"], run("knn", speckled, guide=scene)["out"]])


def calibrate() -> Montage:
    reflectance = np.asarray(Image.fromarray(skimage.data.chelsea()).convert("L").resize((330, 220))) / 220
    y, x = np.indices(reflectance.shape)
    rng = np.random.default_rng(1)
    light = 200 * np.exp(-((x - 120) ** 2 + (y - 90) ** 2) / 170**2) * rng.uniform(0.8, 1, x.shape[1])
    dark = np.zeros_like(light) + rng.uniform(5, 35, x.shape[1])
    frame, white = to_display(dark + light * reflectance), to_display(dark + light)
    even = run("calibrate", frame, "tif", white=white, dark=to_display(dark))["out"]
    return Montage([frame, white, to_display(255 * np.asarray(even))])


def draw_outline(image: ImageArray, mask: ImageArray) -> ImageArray:
    border = find_boundaries(np.asarray(mask) > 127)
    return to_display(np.where(border[..., None], (0, 255, 255), np.asarray(image)))


def snap_selection() -> Montage:
    source, initial_selection = load_cup(), Image.new("L", load_cup().size)
    lasso = [(105, 12), (190, 2), (262, 28), (272, 70), (318, 120), (298, 200), (250, 262), (150, 268)]
    ImageDraw.Draw(initial_selection).polygon([*lasso, (70, 258), (32, 190), (20, 125), (80, 72)], 255)
    mask = run("snap-selection", source, selection=initial_selection)["out"]
    cut_out = Image.merge("RGBA", [*source.split(), mask])
    return Montage(
        [draw_outline(source, initial_selection), draw_outline(source, mask), composite_on_chequers(cut_out)]
    )


def stages() -> Montage:
    results, panels = run("stages --scale=2", load_portrait()), []
    for stage in "type2", "simple", "complex", "upward":
        montage = np.asarray(results[f"out-{stage}-2"])
        panels += [
            Image.fromarray(plane) for plane in np.hsplit(montage, montage.shape[1] // (load_portrait().width // 2))
        ]
    panels.insert(3, results["out"].reduce(2))
    return Montage(panels, 4)


def gallery() -> Montage:
    sources = [
        skimage.data.astronaut()[:360],
        sklearn.datasets.load_sample_image("china.jpg"),
        skimage.data.logo()[70:430, :, :3],
        skimage.data.immunohistochemistry()[:360],
        np.asarray(Image.open(HURRICANE))[:400, 180:],
    ]
    calls = [f"contours {ON_WHITE} --width 2", "segment --detail 0.7", "surfaces"]
    panels = [panel for source in sources for panel in make_comparison(Image.fromarray(source), *calls).panels]
    return Montage([ImageOps.fit(panel, (300, 210), Image.Resampling.LANCZOS) for panel in panels], 4)


HIERARCHY = f"segment --result hierarchy {ON_WHITE}"
CANNY_LINES = "canny --style transparent --colour #203080 --width 2 --min-length 30"
FIGURES = {
    "vision.png": lambda: make_comparison(
        load_portrait(), f"contours {ON_WHITE} --width 1.5", "segment --detail 0.7", HIERARCHY, column_count=2
    ),
    "gallery.jpg": gallery,
    "contours.jpg": lambda: make_comparison(
        load_cup(), f"contours {ON_WHITE}", f"contours {ON_WHITE} --threshold 0.3 --width 2"
    ),
    "segment.jpg": lambda: make_comparison(load_cup(), "segment --regions 12", HIERARCHY),
    "snap-selection.jpg": snap_selection,
    "surfaces.jpg": lambda: make_comparison(load_bust(), "surfaces", "surfaces --detail 0 --reach 30"),
    "stages.jpg": stages,
    "median.jpg": lambda: make_comparison(add_specks(), "median", "median --threshold 0.15"),
    "sobel.jpg": lambda: make_comparison(
        Image.fromarray(skimage.data.camera()[50:350, 100:420]), f"sobel --sigma 1 {ON_WHITE}", "sobel --result x"
    ),
    "canny.jpg": lambda: make_comparison(load_bust(), f"canny {ON_WHITE}", CANNY_LINES),
    "laplacian.jpg": lambda: make_comparison(
        Image.fromarray(skimage.data.coins()[:230, :310]),
        f"laplacian --sigma 3 {ON_WHITE}",
        "laplacian --result response",
    ),
    "gabor.jpg": lambda: make_comparison(load_wall(), "gabor --wavelength 10", "gabor --wavelength 10 --angle 90"),
    "spectrum.jpg": lambda: make_comparison(load_wall(), "spectrum", "spectrum --borders wrap"),
    "calibrate.jpg": calibrate,
    "zones.jpg": zones,
    "knn.png": knn,
}

if __name__ == "__main__":
    for file, draw in FIGURES.items():
        if Path(file).stem in sys.argv[3:] or not sys.argv[3:]:
            draw().save(Path(sys.argv[2], file))
