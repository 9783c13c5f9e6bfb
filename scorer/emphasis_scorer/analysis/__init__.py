"""Statistics of a dataset: its size, its annotators' agreement, and what they emphasize."""

from emphasis_scorer.analysis.agreement import Agreement, chance
from emphasis_scorer.analysis.description import Description, describe
from emphasis_scorer.analysis.tagging import pos_tags

__all__ = ["Agreement", "Description", "chance", "describe", "pos_tags"]
