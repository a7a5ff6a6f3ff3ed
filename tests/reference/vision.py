"""The boundary model in plain NumPy and SciPy, in double precision. Arrays are (orientation, channel, y, x)."""

import numpy as np
from scipy import ndimage, special

RGB_TO_LMS = np.array([[0.4122, 0.5363, 0.0515], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]])
LMS_TO_OPPONENT = np.array([[0.5, 0.5, 0], [4, -4, 0], [-1, -1, 2]])
ANGLES = np.arange(4) * np.pi / 4


def blur(values, times=1):
    for axis in [-1, -2] * times:
        values = ndimage.correlate1d(values, [0.25, 0.5, 0.25], axis, mode="nearest")
    return values


def downsample_2x(values):
    *rest, height, width = values.shape
    return values.reshape(*rest, height // 2, 2, width // 2, 2).mean((-1, -3))


def upsample_2x(values):
    return np.array(
        [[ndimage.zoom(plane, 2, order=1, mode="nearest", grid_mode=True) for plane in o] for o in values]
    )


def shift(values, dx, dy):
    height, width = values.shape[-2:]
    return values.take(np.arange(height) + dy, -2, mode="clip").take(np.arange(width) + dx, -1, mode="clip")


def make_gabor_kernels(angle):
    y, x = np.mgrid[-4:5, -4:5]
    along, across = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    envelope = np.exp(-(across**2) / 2 - (along / 1.4) ** 2 / 2)
    odd, even = envelope * np.sin(1.25 * across), envelope * np.cos(1.25 * across)
    return [field / abs(field).sum() for field in (odd, even - envelope * even.sum() / envelope.sum())]


def compute_input_features(type2):
    """The retina's type 1 cells, the simple cells, and all that the complex cells take from both."""
    contrast = type2[0] - blur(type2[0], 4)
    planes = [*type2, 0.1 * contrast / (0.02 + blur(abs(contrast), 2))]
    answers = abs(
        np.array(
            [
                [ndimage.correlate(p, f, mode="nearest") for p in planes for f in make_gabor_kernels(a)]
                for a in ANGLES
            ]
        )
    )
    simple = 3 * answers / (answers + 0.03) - 0.6
    centred = 3 * np.array([planes[0] - 0.55, *planes[1:]])
    return planes[3], simple, np.concatenate([simple, [centred] * 4], 1)


def apply_layer(weights, name, inputs):
    sums = np.einsum("ji,oiyx->ojyx", weights[f"{name}.weight"][..., 0, 0], inputs, optimize=True)
    return sums + weights.get(f"{name}.bias", np.zeros(1))[:, None, None]


def run_iterations(weights, name, activations):
    for number, radius in enumerate([2, 4]):
        smooth, inputs = blur(activations), []
        for o, angle in enumerate(ANGLES):
            dx, dy = round(radius * np.cos(angle)), round(radius * np.sin(angle))
            lobes = np.sort([shift(smooth[o], dx, dy), shift(smooth[o], -dx, -dy)], 0)
            flanks = np.sort([shift(smooth[o], -dy, dx), shift(smooth[o], dy, -dx)], 0)
            inputs.append(np.concatenate([activations[o], (smooth[o - 1] + smooth[o - 3]) / 2, *lobes, *flanks]))
        pooled = apply_layer(weights, f"{name}.{number}.pool", smooth.mean(0, keepdims=True))
        activations = np.maximum(
            activations + apply_layer(weights, f"{name}.{number}.mix", np.array(inputs)) + pooled, 0
        )
    return activations


def compute_stages(weights, srgb):
    """{(stage, scale): cells} for an image of (y, x, RGB) in 0..1. The cells include a margin of 16 pixels."""
    height, width, _ = srgb.shape
    srgb = np.pad(srgb, [(16, 16 + -height % 32), (16, 16 + -width % 32), (0, 0)], "reflect")
    light = np.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
    type2 = np.moveaxis(np.cbrt(light @ RGB_TO_LMS.T + 0.002) @ LMS_TO_OPPONENT.T, -1, 0)

    cells, scales = {}, []
    for scale in range(5):
        type1, cells["simple", scale], input_features = compute_input_features(type2)
        cells["type2", scale], cells["type1", scale] = type2[None], type1[None, None]
        inputs = np.concatenate([input_features, *[downsample_2x(finer) for finer in scales[-1:]]], 1)
        activations = cells["complex", scale] = np.maximum(apply_layer(weights, f"complex.{scale}", inputs), 0)
        if scale:
            activations = cells["upward", scale] = run_iterations(weights, f"up.{scale}", activations)
        scales.append(activations)
        type2 = downsample_2x(blur(type2))
    for scale in [3, 2, 1, 0]:
        feedback = upsample_2x(apply_layer(weights, f"fuse.{scale}", activations))
        activations = cells["fusion", scale] = np.maximum(scales[scale] + feedback, 0)
        if scale:
            activations = cells["downward", scale] = run_iterations(weights, f"down.{scale}", activations)
    return cells


def compute_strength(weights, srgb):
    height, width, _ = srgb.shape
    log_odds = special.logsumexp(apply_layer(weights, "out", compute_stages(weights, srgb)["fusion", 0])[:, 0], 0)
    return blur(special.expit(log_odds[16 : 16 + height, 16 : 16 + width] - 1))
