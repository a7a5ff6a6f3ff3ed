"""SOAP (Vyas et al., 2024): Adam, run along the principal axes of each layer's gradients.

A cell's inputs are much alike, so plain Adam crawls along the differences between them. The layers are small, and
are padded into one array, with the bias as a last column. Nothing in `step` waits for the device."""

import torch
from network import Layer, Model
from torch import Tensor, nn

MOMENTUM, MEMORY = 0.95, 0.99


def make_parameter_indices(model: Model) -> Tensor:
    """For each array element, the index of its parameter. Padding has the index after the last."""
    sizes = [parameter.numel() for parameter in model.parameters()]
    parameter_indices = dict(zip(model.parameters(), torch.arange(sum(sizes)).split(sizes), strict=True))
    layers = [
        torch.cat([parameter_indices[parameter].view(len(parameter), -1) for parameter in layer.parameters()], 1)
        for layer in model.modules()
        if isinstance(layer, Layer)
    ]
    indices = torch.full(
        (len(layers), *(max(layer.shape[axis] for layer in layers) for axis in (0, 1))), sum(sizes)
    )
    for padded, layer in zip(indices, layers, strict=True):
        padded[: layer.shape[0], : layer.shape[1]] = layer
    return indices


class Soap:
    def __init__(self, model: Model, decay: float) -> None:
        self.parameters, self.decay = list(model.parameters()), decay
        # From here on, the parameters are views of this vector.
        self.weights = nn.utils.parameters_to_vector(self.parameters).detach()
        nn.utils.vector_to_parameters(self.weights, self.parameters)
        self.parameter_indices = make_parameter_indices(model).to(self.weights.device)
        self.indices = self.parameter_indices.flatten().argsort()[: len(self.weights)]
        layers, *sides = self.parameter_indices.shape
        self.mean, self.square = self.weights.new_zeros(2, *self.parameter_indices.shape)
        self.spreads = [self.weights.new_zeros(layers, side, side) for side in sides]
        self.axes = [torch.eye(side).to(self.weights).repeat(layers, 1, 1) for side in sides]
        self.rate, self.steps = self.weights.new_zeros(2)

    @torch.no_grad()
    def step(self) -> None:
        flat = torch.cat([*(parameter.grad.flatten() for parameter in self.parameters), self.weights.new_zeros(1)])
        gradient = (flat / (2 * flat.norm()).clamp(min=1))[self.parameter_indices]
        outputs, inputs = self.axes
        self.steps += 1
        self.spreads[0].lerp_(gradient @ gradient.mT, 1 - MEMORY)
        self.spreads[1].lerp_(gradient.mT @ gradient, 1 - MEMORY)
        self.mean.lerp_(gradient, 1 - MOMENTUM)
        self.square.lerp_((outputs.mT @ gradient @ inputs).square(), 1 - MEMORY)
        size = (self.square / (1 - MEMORY**self.steps)).sqrt() + 1e-8
        change = outputs @ (outputs.mT @ self.mean @ inputs / size) @ inputs.mT
        self.weights -= self.rate * (change.flatten()[self.indices] + self.decay * self.weights)

    def update_axes(self) -> None:
        """Finds the axes afresh, and carries the gradients' sizes over to them."""
        fresh = [torch.linalg.eigh(spread.double()).eigenvectors.float() for spread in self.spreads]
        outputs, inputs = ((old.mT @ new).square() for old, new in zip(self.axes, fresh, strict=True))
        self.square.copy_(outputs.mT @ self.square @ inputs)
        for old, new in zip(self.axes, fresh, strict=True):
            old.copy_(new)
