"""Standings, frozen official results and their statistics, all from stored evaluations."""
