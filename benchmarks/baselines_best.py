"""`best` against `transformer` on folds that no tuning used, with the paired test.

python -m benchmarks.baselines_best GOLD... [--partition 1] [--model NAME] [--workers N]

`--model` and `--set NAME=VALUE` apply to both systems.
"""

import argparse

import numpy as np
from benchmarks.baselines_folds import FOLDS, Trial, add_options, folds, part, run_trials

from emphasis_scorer import PRESETS, Scorer, compare

RIVALS = ("best", "transformer")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_options(parser, partition=1)
    parser.add_argument("--set", action="append", default=[], metavar="NAME=VALUE")
    options = parser.parse_args()
    settings = dict(each.split("=") for each in options.set)
    seed = 1000 * options.partition
    trials = [
        Trial(name, settings, fold, seed + 100 * fold) for name in RIVALS for fold in range(FOLDS)
    ]
    values = {(trial.system, trial.fold): each for trial, each in run_trials(trials, options)}
    for chosen in (*([fold] for fold in range(FOLDS)), list(range(FOLDS))):
        gold = part(options, np.concatenate([folds(options)[fold] for fold in chosen]))
        scorer = Scorer(gold, PRESETS[options.task])
        best, plain = (
            scorer.evaluate(np.concatenate([values[name, fold] for fold in chosen]))
            for name in RIVALS
        )
        test = compare(best, plain)
        assert test.interval
        print(
            f"Folds {chosen}: best {best.score().rank:.4f}, transformer {plain.score().rank:.4f}, "
            f"lead {test.difference:+.4f} ({test.interval[0]:+.4f} to {test.interval[1]:+.4f}), "
            f"p {test.p_value:.4f}"
        )


if __name__ == "__main__":
    main()
