"""The feature contour system in plain NumPy and SciPy, in double precision. Arrays are (y, x) or (y, x, RGB), and
images are a whole number of times as large as the strength."""

import numpy as np
from scipy import ndimage

OPPONENTS = np.array([[1, 2, 1], [2, -2, 0], [-0.5, -0.5, 1]]) / 4


def get_contrast(centre, surround):
    return abs((centre - surround) @ OPPONENTS.T).sum(-1)


def get_clamped(values, step, axis):
    return values.take(np.arange(values.shape[axis]) + step, axis, mode="clip")


def get_neighbour(values, step, axis):
    """0 outside."""
    offsets = [-step * (a == axis) for a in range(values.ndim)]
    return ndimage.shift(values, offsets, order=0)


def get_texture(cells, grain):
    pairs = [
        get_contrast(get_clamped(cells, a, axis), get_clamped(cells, b, axis))
        for axis in (0, 1)
        for a, b in [(0, 1), (1, -1), (-1, 0)]
    ]
    squares = np.lib.stride_tricks.sliding_window_view(np.mean(pairs, 0) + grain, (7, 7))
    return ndimage.maximum_filter(np.pad(squares.min((2, 3)), 3, "edge"), 7, mode="nearest")


def latch(conductance):
    return conductance * (conductance > 1e-5)


def get_conductances(cells, edge_weight, tolerance, reach):
    """For each axis, the conductances of steps of 1, 2, 4... cells."""
    steps = [get_contrast(cells, get_clamped(cells, 1, axis)) for axis in (0, 1)]
    steepest = ndimage.maximum_filter(np.maximum(*steps), 5, mode="nearest") + 1e-30
    for axis, step in enumerate(steps):
        wall = 6 * (edge_weight + get_clamped(edge_weight, 1, axis)) * (step / steepest) ** 2
        salience = (step / np.maximum(tolerance, get_clamped(tolerance, 1, axis))) ** 2
        conductances = [latch(np.exp(-1 / reach - wall - salience)) * get_neighbour(np.ones_like(step), 1, axis)]
        while 2 ** len(conductances) <= 2 * reach:
            conductances.append(
                latch(conductances[-1] * get_neighbour(conductances[-1], 2 ** (len(conductances) - 1), axis))
            )
        yield conductances


def fill_in(cells, conductances, tolerance):
    centre = cells
    for top in range(len(conductances[0])):
        surround = centre
        for scale, axis in [(scale, axis) for scale in range(top, -1, -1) for axis in (1, 0)]:
            step, ahead = 2**scale, conductances[axis][scale][..., None]
            behind = get_neighbour(ahead, -step, axis)
            total = (
                2 * surround
                + ahead * get_neighbour(surround, step, axis)
                + behind * get_neighbour(surround, -step, axis)
            )
            surround = total / (2 + ahead + behind)
        answer = (get_contrast(centre, surround) / tolerance)[..., None] ** 2
        centre = (answer * centre + surround) / (answer + 1)
    return centre


def fit(image, cells, grain, filled):
    tolerance = 1.5 * get_texture(cells, grain) + 1e-30
    purity = 1 / (1 + (grain / tolerance) ** 2)
    zoom = len(image) // len(cells)
    y, x = ((np.arange(side) + 0.5) / zoom for side in image.shape[:2])
    total, weights = 2e-4 * image, 2e-4
    for dy, dx in np.ndindex(3, 3):
        row, column = y.astype(int) + dy - 1, x.astype(int) + dx - 1
        near = np.ix_(row.clip(0, cells.shape[0] - 1), column.clip(0, cells.shape[1] - 1))
        spline = [
            np.where(d < 0.5, 0.75 - d**2, (1.5 - d) ** 2 / 2) for d in (abs(row + 0.5 - y), abs(column + 0.5 - x))
        ]
        similarity = (1 + (get_contrast(image, cells[near]) / tolerance[near]) ** 2) ** -2
        weight = np.outer(*spline) * purity[near] * similarity
        total, weights = total + weight[..., None] * filled[near], weights + weight[..., None]
    return total / weights


def compute_surfaces(image, strength, reach, detail):
    (height, width), zoom = strength.shape, len(image) // len(strength)
    blocks = image.reshape(height, zoom, width, zoom, 3)
    cells, grain = blocks.mean((1, 3)), get_contrast(blocks, blocks[:, :1, :, :1]).mean((1, 3))
    edge_weight = strength**2 / (strength**2 + (0.08 * 6 ** (1 - 2 * detail)) ** 2)
    tolerance = get_texture(cells, 0) * (20 - 17 * edge_weight**2) + 1e-30
    filled = fill_in(cells, list(get_conductances(cells, edge_weight, tolerance, reach)), tolerance)
    return fit(image, cells, grain, filled)
