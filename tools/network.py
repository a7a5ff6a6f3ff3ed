"""The boundary model in PyTorch: the form in which its weights are fitted, and the peer in the benchmarks.

Activations have the shape (images, orientations, height, width, channels). Orientations share their weights.
Neighbours are read as slices, which torch.compile can fuse, also on the way back.
"""

import math
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

WEIGHTS = Path(__file__).resolve().parent.parent / "filters/vision/weights.npz"
RGB_TO_LMS = [[0.4122, 0.5363, 0.0515], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]]
LMS_TO_OPPONENT = [[0.5, 0.5, 0.0], [4.0, -4.0, 0.0], [-1.0, -1.0, 2.0]]  # luminance, red-green, blue-yellow
ORIENTATIONS = 4
CHANNELS = (8, 16, 24, 32, 32)
RADII = (2, 4)


def make_gabor_bank(across: float, along: float, radius: int) -> Tensor:
    """An odd and an even kernel per orientation, each with zero mean and unit absolute sum."""
    y, x = torch.meshgrid(*[torch.arange(-radius, radius + 1.0)] * 2, indexing="ij")
    bank = []
    for i in range(ORIENTATIONS):
        a = math.pi * i / ORIENTATIONS
        t, n = x * math.cos(a) + y * math.sin(a), -x * math.sin(a) + y * math.cos(a)
        envelope = torch.exp(-n * n / (2 * across**2) - t * t / (2 * along**2))
        odd, even = envelope * torch.sin(n * 1.25 / across), envelope * torch.cos(n * 1.25 / across)
        even = even - envelope * even.sum() / envelope.sum()
        bank += [odd / odd.abs().sum(), even / even.abs().sum()]
    return torch.stack(bank)[:, None]


def pad_edges(x: Tensor, margin: int, axis: int) -> Tensor:
    """Repeats the first and the last pixel."""
    return torch.cat([x.narrow(axis, 0, 1)] * margin + [x] + [x.narrow(axis, -1, 1)] * margin, axis)


def blur(x: Tensor, times: int = 1) -> Tensor:
    """1-2-1 along the third and the fourth axis, which are y and x in images and in activations."""
    for axis in [2, 3] * times:
        wide, size = pad_edges(x, 1, axis), x.shape[axis]
        x = torch.lerp(x, wide.narrow(axis, 0, size) + wide.narrow(axis, 2, size) - x, 0.25)
    return x


def downsample_2x(x: Tensor) -> Tensor:
    return x.unflatten(3, (-1, 2)).unflatten(2, (-1, 2)).mean((3, 5))


def upsample_2x(x: Tensor) -> Tensor:
    """Bilinear."""
    for axis in 2, 3:
        wide, size = pad_edges(x, 1, axis), x.shape[axis]
        pair = [torch.lerp(x, wide.narrow(axis, start, size), 0.25) for start in (0, 2)]
        x = torch.stack(pair, axis + 1).flatten(axis, axis + 1)
    return x


class Layer(nn.Conv2d):
    """A weighted sum of each cell's channels."""

    def __init__(self, inputs: int, outputs: int, bias: bool = True) -> None:
        super().__init__(inputs, outputs, 1, bias=bias)

    def forward(self, x: Tensor) -> Tensor:
        return F.linear(x, self.weight.flatten(1), self.bias)


class Round(nn.Module):
    """One iteration of competition (flanks, other orientations) and cooperation (the bipole's two lobes)."""

    def __init__(self, channels: int, radius: int) -> None:
        super().__init__()
        self.radius = radius
        self.mix = Layer(6 * channels, channels)
        self.pool = Layer(channels, channels, bias=False)

    def sample_neighbours(self, wide: Tensor, quarter_turns: int) -> Tensor:
        """Samples each cell's neighbour at distance `radius`, at `quarter_turns` from its orientation."""
        radius, views = self.radius, []
        for orientation, cells in enumerate(wide.unbind(1)):
            angle = math.pi * (orientation / ORIENTATIONS + quarter_turns / 2)
            dx, dy = round(radius * math.cos(angle)), round(radius * math.sin(angle))
            views.append(cells[:, radius + dy : dy - radius or None, radius + dx : dx - radius or None])
        return torch.stack(views, 1)

    def forward(self, x: Tensor) -> Tensor:
        smooth = blur(x)
        wide = pad_edges(pad_edges(smooth, self.radius, 2), self.radius, 3)
        ahead, left, behind, right = (self.sample_neighbours(wide, turns) for turns in range(4))
        near = (smooth.roll(1, 1) + smooth.roll(-1, 1)) / 2
        extremes = [
            pick(*pair) for pair in ((ahead, behind), (left, right)) for pick in (torch.minimum, torch.maximum)
        ]
        return F.relu(x + self.mix(torch.cat([x, near, *extremes], -1)) + self.pool(smooth.mean(1, keepdim=True)))


class Model(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("bank", make_gabor_bank(across=1.0, along=1.4, radius=4), persistent=False)
        self.register_buffer("to_lms", torch.tensor(RGB_TO_LMS), persistent=False)
        self.register_buffer("to_opponent", torch.tensor(LMS_TO_OPPONENT), persistent=False)

        def loop(scale: int) -> nn.Sequential:
            return nn.Sequential(*[Round(CHANNELS[scale], radius) for radius in RADII if scale])

        scales = range(len(CHANNELS))
        self.complex = nn.ModuleList(Layer(12 + (CHANNELS[s - 1] if s else 0), CHANNELS[s]) for s in scales)
        self.up = nn.ModuleList(loop(s) for s in scales)
        self.down = nn.ModuleList(loop(s) for s in scales[:-1])
        self.fuse = nn.ModuleList(Layer(CHANNELS[s + 1], CHANNELS[s]) for s in scales[:-1])
        self.out = Layer(CHANNELS[0], 1)

    def type2_cells(self, srgb: Tensor) -> Tensor:
        linear = torch.where(srgb < 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)
        cones = (torch.einsum("ij,bjhw->bihw", self.to_lms, linear) + 0.002) ** (1 / 3)
        return torch.einsum("ij,bjhw->bihw", self.to_opponent, cones)

    @staticmethod
    def type1_cells(luminance: Tensor) -> Tensor:
        contrast = luminance - blur(luminance, 4)
        return 0.1 * contrast / (0.02 + blur(contrast.abs(), 2))

    def simple_cells(self, type2: Tensor) -> Tensor:
        """12 channels per orientation: (3 type 2 planes, type 1) x (odd, even), then the 4 planes themselves."""
        b, _, h, w = type2.shape
        planes = torch.cat([type2, self.type1_cells(type2[:, :1])], 1)
        response = F.conv2d(F.pad(planes.reshape(-1, 1, h, w), (4,) * 4, "replicate"), self.bank).abs()
        response = (3 * response / (response + 0.03) - 0.6).view(b, 4, ORIENTATIONS, 2, h, w)
        centred = 3 * torch.cat([planes[:, :1] - 0.55, planes[:, 1:]], 1)
        inputs = [response.transpose(1, 2).flatten(2, 3), centred[:, None].expand(-1, ORIENTATIONS, -1, -1, -1)]
        return torch.cat(inputs, 2).movedim(2, -1)

    def compute_input_features(self, srgb: Tensor) -> list[Tensor]:
        """The fixed part, at each scale, for sRGB in 0..1 whose sides are multiples of 16."""
        type2 = [self.type2_cells(srgb)]
        while len(type2) < len(CHANNELS):
            type2.append(downsample_2x(blur(type2[-1])))
        return [self.simple_cells(planes) for planes in type2]

    def forward(self, senses: list[Tensor]) -> Tensor:
        """The fitted part: the log-odds of a boundary."""
        activations: list[Tensor] = []
        for s, complex_cells in enumerate(self.complex):
            finer = [downsample_2x(activations[-1])] if s else []
            activations.append(self.up[s](F.relu(complex_cells(torch.cat([senses[s], *finer], -1)))))
        fused = activations[-1]
        for s in reversed(range(len(self.fuse))):
            fused = self.down[s](F.relu(activations[s] + upsample_2x(self.fuse[s](fused))))
        return self.out(fused)[..., 0].float().logsumexp(1, keepdim=True)


def load(path: Path = WEIGHTS) -> Model:
    model = Model()
    model.load_state_dict({name: torch.from_numpy(value) for name, value in np.load(path).items()})
    return model.requires_grad_(False)


def to_strength(log_odds: Tensor) -> Tensor:
    return blur(torch.sigmoid(log_odds - 1))


def strength(model: Model, srgb: Tensor) -> Tensor:
    """Boundary strength in 0..1, for images larger than 48 x 48."""
    h, w = srgb.shape[2:]
    padded = F.pad(srgb, (16, 16 + -w % 32, 16, 16 + -h % 32), "reflect")
    return to_strength(model(model.compute_input_features(padded))[..., 16 : 16 + h, 16 : 16 + w])
