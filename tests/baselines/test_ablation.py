import pytest
from benchmarks.baselines_ablation import draw, effects, learned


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


def test_a_trial_that_did_not_learn_does_not_bend_the_effects():
    choices = {"ranking": ["0", "1"]}
    trials = draw(choices, count=20, first_seed=0)
    ranks = [0.12, *(0.45 + 0.02 * int(trial.settings["ranking"]) for trial in trials[1:])]
    effect, error = effects(choices, *learned(trials, ranks))["ranking=1"]
    assert (effect, error) == pytest.approx((0.02, 0), abs=1e-9)


def test_no_effect_is_given_for_a_value_with_which_nothing_learned():
    choices = {"lstm": ["0", "64", "128"]}
    trials = draw(choices, count=21, first_seed=0)
    ranks = [0.12 if trial.settings["lstm"] == "128" else 0.45 for trial in trials]
    with pytest.raises(SystemExit, match="cannot tell the effects apart"):
        effects(choices, *learned(trials, ranks))
