"""How often the leader's marks tell equal teams apart, and how often they find a worse team.

python benchmarks/scorer_error_rates.py CAD21_DEV_GOLD

Each simulated team predicts the gold plus noise of its own.
"""

import sys

import numpy as np

from emphasis_scorer import PRESETS, Scorer, read_split, tied_with_leader

NOISE, WORSE_NOISE = 0.2, 0.3


def main(gold_path):
    split = read_split(gold_path)
    scorer = Scorer(split, PRESETS["cad21"])
    random = np.random.default_rng(0)

    def team(noise):
        return scorer.evaluate(random.normal(split.gold, noise))

    for noise in (NOISE, WORSE_NOISE):
        rank = np.mean([team(noise).score().rank for _ in range(50)])
        print(f"noise {noise}: mean RANK {rank:.3f}")
    for teams, trials in ((2, 2000), (100, 500)):
        wrong = found = 0
        for _ in range(trials):
            equal = [team(NOISE) for _ in range(teams)]
            wrong += not all(tied_with_leader(equal))
            found += not tied_with_leader([team(WORSE_NOISE), *equal[1:]])[0]
        print(
            f"{teams} teams, {trials} trials: equal teams told apart in {wrong / trials:.1%}, "
            f"the worse team in {found / trials:.1%}"
        )


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
