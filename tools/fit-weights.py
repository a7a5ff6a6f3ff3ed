#!/usr/bin/env python3
"""Fits the vision model's connection weights from scratch, on an NVIDIA GPU. The receptive fields stay fixed."""

import argparse
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from fitting.crops import Photographs
from fitting.soap import Soap
from network import Model, Round
from torch import Tensor

BATCH = 8
RATE, DECAY = 5e-3, 0.1
BOUNDARY_WEIGHT = 6  # of a pixel on a line, against one elsewhere
AVERAGED_STEPS = 1000


def make_initial_model() -> Model:
    """Initially its iterations change little, and it predicts few boundaries."""
    model = Model()
    for module in model.modules():
        if isinstance(module, Round):
            module.mix.weight.data *= 0.5
    model.out.bias.data.fill_(-4)
    return model.cuda()


@torch.compile
def compute_input_features(model: Model, srgb: Tensor) -> list[Tensor]:
    return [
        cells.to(torch.bfloat16, memory_format=torch.contiguous_format)
        for cells in model.compute_input_features(srgb)
    ]


def cross_entropy(log_odds: Tensor, fraction: Tensor) -> Tensor:
    return -(BOUNDARY_WEIGHT * fraction * F.logsigmoid(log_odds) + (1 - fraction) * F.logsigmoid(-log_odds)).mean()


def capture_graph(work: Callable[[], None]) -> Callable[[], None]:
    """A step is a thousand small launches, which Python could not issue as fast as they run."""
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        work()
        work()
    with torch.cuda.graph(graph, stream=stream):
        work()
    return graph.replay


def fit(photographs: Photographs, steps: int) -> Model:
    model = make_initial_model()
    compiled, optimiser = torch.compile(model), Soap(model, DECAY)
    average, recent_loss = optimiser.weights.clone(), optimiser.weights.new_zeros(())

    def step() -> None:
        with torch.no_grad():
            crops = photographs.crop(BATCH)
            senses = compute_input_features(model, crops.srgb)
        with torch.autocast("cuda", torch.bfloat16, cache_enabled=False):
            log_odds = compiled(senses)
        loss = cross_entropy(log_odds, crops.share)
        model.zero_grad()
        loss.backward()
        optimiser.step()
        average.lerp_(optimiser.weights, 1 / AVERAGED_STEPS)
        recent_loss.lerp_(loss.detach(), 1 / AVERAGED_STEPS)

    replay = capture_graph(step)
    for number in range(1, steps + 1):
        optimiser.rate.fill_(RATE * min(number / 200, 1, (1 - number / steps) / 0.7 + 0.05))
        replay()
        if number in (2, 10, 30, 60, 100) or number % 200 == 0:
            optimiser.update_axes()
        if number % 4000 == 0:
            print(f"step {number}: loss {recent_loss.item():.4f}", flush=True)
    optimiser.weights.copy_(average)
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photographs", type=Path, help="a folder of ID.jpg, with each person's labels as ID-K.png")
    parser.add_argument("weights", type=Path, help="the .npz file to write")
    parser.add_argument("--steps", type=int, default=24000, help="at least 8000")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()

    torch.manual_seed(arguments.seed)
    torch.backends.cuda.matmul.allow_tf32 = True
    model = fit(Photographs(arguments.photographs, "cuda"), arguments.steps)
    np.savez(arguments.weights, **{name: values.cpu().numpy() for name, values in model.state_dict().items()})


if __name__ == "__main__":
    main()
