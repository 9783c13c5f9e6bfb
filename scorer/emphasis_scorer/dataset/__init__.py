"""Build a dataset as PSED was built: extract slides, curate their annotations, split the gold."""

from emphasis_scorer.dataset.curation import Curation, curate
from emphasis_scorer.dataset.extraction import Extraction, extract
from emphasis_scorer.dataset.splitting import Partition, partition

__all__ = ["Curation", "Extraction", "Partition", "curate", "extract", "partition"]
