"""The path of a run: check, take a try, store, score, count. Baselines follow it too."""
