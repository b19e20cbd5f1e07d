"""Trains the candidate ranker, measures it on projects that it has not seen, and writes its weights. See docs/finding.md."""

import json
import sys

import numpy as np

sys.dont_write_bytecode = True
from examples import ROOT, Example, gather  # noqa: E402
from models import Array, Batch, Model, baseline, fit, network  # noqa: E402

SEED = 1
# As in synthesis/ranking.rs.
TOP = 3
# The threshold lies this far, in the log of the odds, below the worst score of any transform that was held out.
MARGIN = 1.0


def trained(model: Model, examples: list[Example]) -> list[Array]:
    return fit(model, Batch([it.graph for it in examples]), np.array([it.is_transform for it in examples]), SEED)


def held_out(model: Model, examples: list[Example]) -> Array:
    """The score of each example by a model that has not seen its family. Those without a transform share a fold."""
    families = {it.family for it in examples if it.is_transform}
    folds, scores = np.array([it.family if it.family in families else "" for it in examples]), np.zeros(len(examples))
    for fold in sorted(set(folds)):
        weights = trained(model, [it for it, own in zip(examples, folds) if own != fold])
        scores[folds == fold] = model(weights, Batch([it.graph for it, own in zip(examples, folds) if own == fold]))[0]
    return scores


def judge(name: str, examples: list[Example], scores: Array) -> tuple[float, float, float]:
    """Prints its row. Gives the recall and the area under the ROC curve, both on the published projects, and the threshold."""
    labels, seconds = np.array([it.is_transform for it in examples]), np.array([it.seconds for it in examples])
    projects = np.array([it.project for it in examples])
    ranks = np.array([np.sum((projects == project) & (scores > score)) for project, score in zip(projects, scores)])
    is_real, threshold = projects != "corpus", float(scores[labels].min()) - MARGIN
    having = sorted(set(projects[labels & is_real]))
    hits = sum(bool(np.any(labels & (projects == project) & (ranks < TOP))) for project in having)
    is_pruned = is_real & (ranks >= TOP) & (scores < threshold)
    saved = float(seconds[is_pruned].sum() / seconds[is_real].sum())
    is_top = is_real & (ranks < TOP)
    cut = 1 - seconds[is_top].sum() / seconds[is_real].sum()
    pairs = np.mean(scores[labels & is_real][:, None] > scores[~labels & is_real])
    print(f"| {name} | {hits} of {len(having)} | {pairs:.2f} | {saved:.0%} | {cut:.0%} | {np.sum(labels & is_top)} of {np.sum(labels & is_real)} |")
    return hits / len(having), float(pairs), threshold


def main() -> None:
    examples = gather()
    print(f"{len(examples)} candidates, of which {sum(it.is_transform for it in examples)} are transforms\n")
    print("| Model | A transform in the top 3 | Area under the ROC curve | Time saved | With the top 3 alone | Transforms among those |\n|---|---|---|---|---|---|")
    results = {model.__name__: judge(model.__name__, examples, held_out(model, examples)) for model in (network, baseline)}
    better = max(results, key=lambda name: results[name][:2])
    deep, plain = trained(network, examples), trained(baseline, examples)
    sample = min((it.graph for it in examples if it.project == "corpus" and all(it.graph["edges"])), key=lambda it: len(it["nodes"]))
    scores = {model.__name__: round(float(model(weights, Batch([sample]))[0][0]), 4) for model, weights in ((network, deep), (baseline, plain))}
    content = {
        "default": better, "threshold": round(results[better][2], 2), "baseline": plain[0].tolist(), "embedding": deep[0].tolist(),
        "rounds": [matrix.tolist() for matrix in deep[1:-1]], "readout": deep[-1].tolist(), "sample": sample | scores,
    }
    lines = (f"{json.dumps(key)}: {json.dumps(value, separators=(',', ':'))}" for key, value in content.items())
    (ROOT / "facc-synth/src/analysis/rank/weights.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    print(f"\nThe default is the {better}.")


if __name__ == "__main__":
    main()
