"""The reference systems by name. Importing this module never imports torch."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class System:
    name: str
    summary: str
    needs_train: bool = False
    needs_select_on: bool = False
    neural: bool = False


SYSTEMS: Mapping[str, System] = {
    system.name: system
    for system in (
        System("random", "Seeded uniform values."),
        System("tfidf", "A word's count times its inverse document frequency.", needs_train=True),
    )
}
