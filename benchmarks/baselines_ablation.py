"""What each setting adds to `transformer`, on folds of the training data.

python -m benchmarks.baselines_ablation GOLD... --vary ranking=0,1 --vary epochs=3,2,5 [--trials 20]

Each trial draws all its settings at random, so every trial informs every setting. A least-squares
fit, with a term for each fold, gives each value's effect against the first value of its list.
A list of one value fixes that setting. A trial with under half the median RANK has not learned.
It is named and left out of the fit, where it would drown every other effect.
"""

import argparse
from collections.abc import Mapping, Sequence

import numpy as np
from benchmarks.baselines_folds import FOLDS, Trial, add_options, folds, part, run_trials

from emphasis_scorer import PRESETS, Rules, Scorer
from emphasis_scorer.split import Floats

DRAWS = 5000
Choices = Mapping[str, list[str]]


def draw(choices: Choices, count: int, first_seed: int) -> list[Trial]:
    """Of many draws that use each value equally often, the one that tells effects apart best."""
    rng = np.random.default_rng(first_seed)

    def shuffled() -> list[Trial]:
        drawn = {name: rng.permutation(np.resize(each, count)) for name, each in choices.items()}
        settings = [{name: str(each[n]) for name, each in drawn.items()} for n in range(count)]
        return [Trial("transformer", s, n % FOLDS, n) for n, s in enumerate(settings, first_seed)]

    def information(trials: Sequence[Trial]) -> float:
        design = _design(choices, trials)
        return float(np.linalg.slogdet(design.T @ design).logabsdet)

    return max((shuffled() for _ in range(DRAWS)), key=information)


def effects(
    choices: Choices, trials: Sequence[Trial], ranks: Sequence[float]
) -> dict[str, tuple[float, float]]:
    """By `name=value`: the change in RANK, and its standard error."""
    design = _design(choices, trials)
    if len(design) <= design.shape[1] or np.linalg.matrix_rank(design) < design.shape[1]:
        raise SystemExit("These trials cannot tell the effects apart. Use more --trials.")
    inverse = np.linalg.inv(design.T @ design)
    fitted = inverse @ design.T @ ranks
    variance = np.square(design @ fitted - ranks).sum() / (len(design) - design.shape[1])
    errors = np.sqrt(variance * inverse.diagonal())
    return {"=".join(term): (fitted[n], errors[n]) for n, term in enumerate(_terms(choices))}


def learned(trials: Sequence[Trial], ranks: Sequence[float]) -> tuple[list[Trial], list[float]]:
    kept = [n for n, rank in enumerate(ranks) if rank >= np.median(ranks) / 2]
    return [trials[n] for n in kept], [ranks[n] for n in kept]


def _terms(choices: Choices) -> list[tuple[str, str]]:
    return [(name, v) for name, values in choices.items() for v in [*dict.fromkeys(values)][1:]]


def _design(choices: Choices, trials: Sequence[Trial]) -> Floats:
    terms = _terms(choices)
    rows = [
        [trial.settings[name] == value for name, value in terms]
        + [trial.fold == fold for fold in range(FOLDS)]
        for trial in trials
    ]
    return np.array(rows, dtype=float)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser, partition=0)
    parser.add_argument("--vary", action="append", required=True, metavar="NAME=A,B")
    parser.add_argument("--trials", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0, help="the first trial's")
    options = parser.parse_args()
    choices = {name: values.split(",") for name, values in (e.split("=") for e in options.vary)}
    if options.trials <= FOLDS + len(_terms(choices)):
        parser.error("so many values need more --trials")
    ended = list(run_trials(draw(choices, options.trials, options.seed), options))
    golds = [part(options, fold) for fold in folds(options)]
    own = PRESETS[options.task]
    # A mean over more cutoffs is steadier: Match_1 moves most from seed to seed.
    every = Rules(cutoffs=tuple(range(1, own.cutoffs[-1] + 1)))
    for rules in {rules.cutoffs: rules for rules in (own, every)}.values():
        scorers = [Scorer(gold, rules) for gold in golds]
        matches = [scorers[trial.fold].evaluate(values).matches for trial, values in ended]
        trials, ranks = learned(
            [trial for trial, _ in ended], [np.nanmean(each, axis=0).mean() for each in matches]
        )
        print(f"Cutoffs {rules.cutoffs}: {len(trials)} trials, mean RANK {np.mean(ranks):.3f}")
        for trial, _ in ended:
            if trial not in trials:
                print(f"Did not learn: {trial}")
        for term, (effect, error) in effects(choices, trials, ranks).items():
            print(f"{effect:+.4f} ± {error:.4f}  {term}")


if __name__ == "__main__":
    main()
