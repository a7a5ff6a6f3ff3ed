"""Random crops of photographs, with the boundaries that annotators drew on them.

Even this small model memorises 200 photographs, so the crops are altered much more than photographs vary."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from network import blur, pad_edges
from PIL import Image
from torch import Tensor

ANNOTATION_COUNT = 5  # for each crop
CROP = 256


@dataclass
class Crops:
    srgb: Tensor
    share: Tensor  # of the annotators who drew a boundary here, as centred lines two pixels wide


def find_outlines(labels: Tensor) -> Tensor:
    tall, wide = pad_edges(labels, 1, 2), pad_edges(labels, 1, 3)
    beside = tall[:, :, :-2], tall[:, :, 2:], wide[..., :-2], wide[..., 2:]
    return torch.stack([other != labels for other in beside]).any(0).float()


class Photographs:
    """A directory of ID.jpg with a label map ID-K.png per annotator. All have one size, portrait or landscape."""

    def __init__(self, directory: Path, device: str) -> None:
        images, labels = [], []
        for path in sorted(directory.glob("*.jpg")):
            files = [path, *sorted(directory.glob(f"{path.stem}-*.png"))]
            planes = np.dstack([np.asarray(Image.open(file)) for file in files]).T
            landscape_planes = torch.tensor(
                planes if planes.shape[2] > planes.shape[1] else planes.swapaxes(1, 2)
            ).float()
            images.append(landscape_planes[:3] / 255)
            labels.append(landscape_planes[3:])
        self.images, self.labels = torch.stack(images).to(device), torch.cat(labels).to(device)
        self.annotations = torch.tensor([len(maps) for maps in labels], device=device)
        self.first_labels = self.annotations.cumsum(0) - self.annotations

    def normal(self, count: int, channels: int = 1) -> Tensor:
        return torch.randn(count, channels, 1, 1, device=self.annotations.device)

    def draw_bernoulli(self, count: int, probability: float) -> Tensor:
        return torch.rand(count, 1, 1, 1, device=self.annotations.device) < probability

    def make_sampling_grid(self, count: int) -> Tensor:
        """Where crops take their pixels from, zoomed, stretched, turned and mirrored."""
        zoom, stretch, turn, mirror, x, y = 2 * torch.rand(6, count, device=self.annotations.device) - 1
        zoom, stretch, angle = 0.6 * zoom - 0.05, 0.15 * stretch, math.pi * turn
        tall = (zoom - stretch).exp() * CROP / self.images.shape[2]
        wide = (zoom + stretch).exp() * CROP / self.images.shape[3]
        across = [wide * angle.cos() * mirror.sign(), -wide * angle.sin(), x * (1.1 - wide).clamp(min=0)]
        down = [tall * angle.sin() * mirror.sign(), tall * angle.cos(), y * (1.1 - tall).clamp(min=0)]
        return F.affine_grid(torch.stack(across + down, 1).view(count, 2, 3), (count, 1, CROP, CROP), False)

    def augment_colours(self, srgb: Tensor) -> Tensor:
        """Other hue, saturation, gamma, white balance and exposure. Some turn grey or negative, or get noise."""
        count, grey = len(srgb), srgb.mean(1, keepdim=True)
        hue = 0.5 * self.normal(count)
        chroma = (srgb - grey) * hue.cos() + (srgb.roll(1, 1) - srgb.roll(-1, 1)) * hue.sin() / math.sqrt(3)
        saturation = (0.4 * self.normal(count)).exp() * self.draw_bernoulli(count, 0.93)
        srgb = (grey + chroma * saturation).clamp(0, 1) ** (0.2 * self.normal(count)).exp()
        srgb = torch.where(self.draw_bernoulli(count, 0.05), 1 - srgb, srgb)
        gain = (0.08 * self.normal(count, 3) + 0.13 * self.normal(count)).exp()
        noise = torch.randn_like(srgb) * 0.03 * (self.normal(count) - 0.8).clamp(min=0)
        return (srgb * gain + noise).clamp(0, 1)

    def paste(self, srgb: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
        """Lays a third of the regions of the crop before over some crops, which makes borders that are new."""
        scrambled = (labels[:, :1].roll(1, 0) * 0.618 + 9 * self.normal(len(srgb))) % 1
        mask = (scrambled < 0.35) & self.draw_bernoulli(len(srgb), 0.35)
        return srgb.lerp(srgb.roll(1, 0), blur(mask.float())), torch.where(mask, -1 - labels.roll(1, 0), labels)

    def crop(self, count: int) -> Crops:
        chosen, first = torch.randint(len(self.images), (2, count, 1), device=self.annotations.device)
        maps = (
            self.first_labels[chosen]
            + (first + torch.arange(ANNOTATION_COUNT, device=first.device)) % self.annotations[chosen]
        )
        coordinates = self.make_sampling_grid(count)
        srgb = F.grid_sample(self.images[chosen[:, 0]], coordinates, "bicubic", "reflection", False).clamp(0, 1)
        srgb, labels = self.paste(
            srgb, F.grid_sample(self.labels[maps], coordinates, "nearest", "reflection", False)
        )
        return Crops(self.augment_colours(srgb), find_outlines(labels).mean(1, keepdim=True))
