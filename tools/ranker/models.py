"""The two models, as facc-synth/src/analysis/rank/network.rs runs them, and their gradients."""

from typing import Any, Callable

import numpy as np
from scipy import sparse

Array = np.ndarray
Weights = list[Array]
Backward = Callable[[Array], Weights]
WIDTH, ROUNDS, RELATIONS = 12, 2, 6
STEPS, RATE = 200, 0.01


class Batch:
    """Graphs side by side."""

    def __init__(self, graphs: list[dict[str, Any]]) -> None:
        counts = np.concatenate([graph["nodes"] for graph in graphs]).astype(np.float32)
        self.sizes = np.array([len(graph["nodes"]) for graph in graphs])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.nodes, self.totals = np.log1p(counts), np.log1p(np.add.reduceat(counts, self.starts))
        self.means = []
        for kind in range(RELATIONS // 2):
            edges = np.concatenate([np.array(it["edges"][kind], int).reshape(-1, 2) + start for it, start in zip(graphs, self.starts)])
            for sources, targets in (edges.T, edges.T[::-1]):
                shares = (1 / np.bincount(targets)[targets]).astype(np.float32)
                self.means.append(sparse.csr_array((shares, (targets, sources)), shape=(len(counts),) * 2))


def affine(matrix: Array, inputs: Array) -> Array:
    return inputs @ matrix[:-1] + matrix[-1]


def gradient(inputs: Array, errors: Array) -> Array:
    return np.vstack([inputs.T @ errors, errors.sum(0)])


def baseline(weights: Weights, batch: Batch) -> tuple[Array, Backward]:
    return affine(weights[0], batch.totals)[:, 0], lambda errors: [gradient(batch.totals, errors[:, None])]


def network(weights: Weights, batch: Batch) -> tuple[Array, Backward]:
    inputs, states = [batch.nodes], [np.maximum(affine(weights[0], batch.nodes), 0)]
    for matrix in weights[1:-1]:
        inputs.append(np.hstack([states[-1], *(mean @ states[-1] for mean in batch.means)]))
        states.append(np.maximum(affine(matrix, inputs[-1]), 0))
    sizes = batch.sizes[:, None].astype(np.float32)
    peaks = np.maximum.reduceat(states[-1], batch.starts)
    pooled = np.hstack([np.add.reduceat(states[-1], batch.starts) / sizes, peaks])

    def backward(errors: Array) -> Weights:
        found, spread = [gradient(pooled, errors[:, None])], errors[:, None] * weights[-1][:-1].T
        is_peak = (states[-1] == np.repeat(peaks, batch.sizes, 0)).astype(np.float32)
        back = np.repeat(spread[:, :WIDTH] / sizes, batch.sizes, 0)
        back += is_peak * np.repeat(spread[:, WIDTH:] / np.add.reduceat(is_peak, batch.starts), batch.sizes, 0)
        for layer in reversed(range(len(states))):
            back *= states[layer] > 0
            found.append(gradient(inputs[layer], back))
            if layer > 0:
                own, *others = np.hsplit(back @ weights[layer][:-1].T, RELATIONS + 1)
                back = own + sum(mean.T @ part for mean, part in zip(batch.means, others))
        return found[::-1]

    return affine(weights[-1], pooled)[:, 0], backward


Model = Callable[[Weights, Batch], tuple[Array, Backward]]


def fit(model: Model, batch: Batch, labels: Array, seed: int) -> Weights:
    """Adam on the logistic loss, with both classes of equal weight and a penalty on the weights."""
    features, random = batch.nodes.shape[1], np.random.default_rng(seed)
    shapes = [(features, WIDTH), *[((RELATIONS + 1) * WIDTH, WIDTH)] * ROUNDS, (2 * WIDTH, 1)] if model is network else [(features, 1)]
    weights = [(random.standard_normal((rows + 1, columns)) / rows**0.5).astype(np.float32) for rows, columns in shapes]
    first, second = ([np.zeros_like(it) for it in weights] for _ in range(2))
    shares = np.where(labels, 0.5 / labels.sum(), 0.5 / (~labels).sum())
    for step in range(1, STEPS * (1 if model is network else 10) + 1):
        scores, backward = model(weights, batch)
        errors = (shares * (0.5 + 0.5 * np.tanh(scores / 2) - labels)).astype(np.float32)
        for matrix, slope, mean, square in zip(weights, backward(errors), first, second):
            slope = slope + 0.003 * matrix
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            matrix -= RATE * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
    return [matrix.astype(float).round(4) for matrix in weights]
