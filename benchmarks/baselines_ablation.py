"""What each setting adds to `transformer`, on folds of the training data.

python -m benchmarks.baselines_ablation GOLD... --vary ranking=0,1 --vary epochs=3,2,5 [--trials 60]

Each trial draws all its settings at random, so every trial informs every setting. A least-squares
fit, with a term for each fold, gives each value's effect against the first value of its list.
"""

import argparse
from collections.abc import Mapping, Sequence

import numpy as np
from benchmarks.baselines_folds import FOLDS, Trial, add_options, folds, part, run_trials

from emphasis_scorer import PRESETS, Scorer


def draw(choices: Mapping[str, list[str]], count: int, first_seed: int) -> list[Trial]:
    trials = []
    for seed in range(first_seed, first_seed + count):
        rng = np.random.default_rng(seed)
        settings = {name: str(rng.choice(values)) for name, values in choices.items()}
        trials.append(Trial("transformer", settings, seed % FOLDS, seed))
    return trials


def effects(
    choices: Mapping[str, list[str]], trials: Sequence[Trial], ranks: Sequence[float]
) -> dict[str, tuple[float, float]]:
    """By `name=value`: the change in RANK, and its standard error."""
    terms = [(name, v) for name, values in choices.items() for v in dict.fromkeys(values)]
    terms = [(name, value) for name, value in terms if value != choices[name][0]]
    design = np.array(
        [
            [trial.settings[name] == value for name, value in terms]
            + [trial.fold == fold for fold in range(FOLDS)]
            for trial in trials
        ],
        dtype=float,
    )
    inverse = np.linalg.pinv(design.T @ design)
    fitted = inverse @ design.T @ ranks
    variance = np.square(design @ fitted - ranks).sum() / (len(design) - design.shape[1])
    errors = np.sqrt(variance * inverse.diagonal())
    return {f"{name}={value}": (fitted[n], errors[n]) for n, (name, value) in enumerate(terms)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser, partition=0)
    parser.add_argument("--vary", action="append", required=True, metavar="NAME=A,B")
    parser.add_argument("--trials", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0, help="the first trial's")
    options = parser.parse_args()
    choices = {name: values.split(",") for name, values in (e.split("=") for e in options.vary)}
    if options.trials <= FOLDS + sum(len(set(values)) - 1 for values in choices.values()):
        parser.error("so many values need more --trials")
    scorers = [Scorer(part(options, fold), PRESETS[options.task]) for fold in folds(options)]
    trials, ranks = [], []
    for trial, values in run_trials(draw(choices, options.trials, options.seed), options):
        trials.append(trial)
        ranks.append(np.nanmean(scorers[trial.fold].evaluate(values).matches, axis=0).mean())
    print(f"{len(trials)} trials, mean RANK {np.mean(ranks):.3f}")
    for term, (effect, error) in effects(choices, trials, ranks).items():
        print(f"{effect:+.4f} ± {error:.4f}  {term}")


if __name__ == "__main__":
    main()
