"""A synthetic scene of three zones, and the paint that marks them."""

import numpy as np

COLOURS = {"Water": (30, 90, 220), "Forest": (20, 150, 60), "Town": (220, 80, 40)}
GROUND_TRUTH = np.broadcast_to(np.digitize(np.arange(163), [50, 110]) + 1, (140, 163))


def make_bands(labels, count=3, noise=3):
    """Bands, rows, columns, in 16 bits but below 256 if the noise is small."""
    means = np.array([[0, 40, 120, 200], [0, 150, 50, 100], [0, 90, 180, 30]] * 2)[:count]
    return (means[:, labels] + np.random.default_rng(1).integers(0, 4 * noise + 1, (count, *labels.shape))).astype(
        "uint16"
    )


def make_image(labels, dtype="uint8", noise=3):
    full_scale = 1 if "float" in dtype else np.iinfo(dtype).max
    return (np.dstack(make_bands(labels, noise=noise)) / 255 * full_scale).astype(dtype)


def paint_labels(labels):
    return np.array([(0, 0, 0, 0), *[(*colour, 255) for colour in COLOURS.values()]], "uint8")[labels]


def paint_training(gimp, image):
    """A group of small layers, each lying on its zone."""
    patches = {name: paint_labels(np.full((12, 14), number)) for number, name in enumerate(COLOURS, 1)}
    group = gimp.new_group(image, "Training", patches)
    for index, layer in enumerate(group.get_children()):
        layer.set_offsets(15 + 55 * index, 20 + 10 * index)
    return group
