"""What an import did."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rag.readers import Skipped

# Called with the stage ("reading", "embedding" or "indexing"), work done, and work in all
# (0 while that is not known).
Progress = Callable[[str, int, int], None]


def no_progress(stage: str, done: int, total: int) -> None:
    pass


@dataclass
class AddReport:
    """Every record read counts in exactly one of the first four fields, or is skipped."""

    added: int = 0  # new papers
    updated: int = 0  # changed a paper that the library already had
    unchanged: int = 0  # had been added before, just so
    merged: int = 0  # duplicates of another record
    embedded: int = 0  # papers whose vectors were made
    skipped: list[Skipped] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        skipped = [{"place": entry.place, "reason": entry.reason} for entry in self.skipped]
        return {**vars(self), "skipped": skipped}

    def __str__(self) -> str:
        counts = {
            "updated": self.updated,
            "unchanged": self.unchanged,
            "merged as duplicates" if self.merged > 1 else "merged as a duplicate": self.merged,
            "skipped": len(self.skipped),
            "embedded": self.embedded,
        }
        parts = [f"Added {self.added:,} paper{'' if self.added == 1 else 's'}"]
        parts += [f"{count:,} {what}" for what, count in counts.items() if count]
        return ", ".join(parts) + "."
