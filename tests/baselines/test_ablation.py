import pytest
from benchmarks.baselines_ablation import draw, effects


def test_the_ablation_tells_each_setting_apart_from_the_others_and_from_the_fold():
    choices = {"ranking": ["0", "1"], "epochs": ["3", "2", "5"]}
    planted = {"ranking=1": 0.02, "epochs=2": -0.01, "epochs=5": 0}
    trials = draw(choices, count=30, first_seed=0)
    ranks = [
        trial.fold / 10 + sum(planted.get("=".join(each), 0) for each in trial.settings.items())
        for trial in trials
    ]
    found = {term: effect for term, (effect, _) in effects(choices, trials, ranks).items()}
    assert found == pytest.approx(planted, abs=1e-9)
