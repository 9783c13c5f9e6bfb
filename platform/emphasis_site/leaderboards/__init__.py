"""Standings, frozen official results and their exports, all from stored evaluations."""
