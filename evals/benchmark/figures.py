"""What a benchmark measured, and on what machine."""

import os
import platform
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from evals.report import table

_LABELS = {
    "import_seconds": "import, s",
    "first_answer_seconds": "from the start of the import to a first answer, s",
    "cold_seconds": "a question from a cold process, median, s",
    "warm_seconds": "a question in a warm process, median, s",
    "import_ms_per_paper": "import, ms a paper",
    "import_peak_mb": "peak memory of the import, MB",
    "cold_peak_mb": "peak memory of a cold question, MB",
    "warm_peak_mb": "peak memory of the warm process, MB",
    "disk_mb": "disk, MB",
}


@dataclass
class Figures:
    """Filled in step by step. `large` is the product again, on the large corpus."""

    hardware: str
    ours: dict[str, float] = field(default_factory=dict)
    stock: dict[str, float] = field(default_factory=dict)
    large: dict[str, float] = field(default_factory=dict)
    stock_versions: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return {
            **asdict(self),
            "stock_over_ours": self._ratios(self.stock),
            "large_over_ours": self._ratios(self.large),
        }

    def _ratios(self, other: dict[str, float]) -> dict[str, float]:
        return {
            key: other[key] / self.ours[key] for key in _LABELS if key in other.keys() & self.ours
        }

    def __str__(self) -> str:
        columns = {"abstract-rag": self.ours}
        for name, other in (("stock", self.stock), ("large corpus", self.large)):
            if other:
                columns |= {name: other, f"{name} / ours": self._ratios(other)}
        rows = [["", *columns]]
        for key, label in {"papers": "papers", **_LABELS}.items():
            rows.append([label, *(_number(column.get(key)) for column in columns.values())])
        lines = [table(rows), "", *self.notes, f"Hardware: {self.hardware}."]
        if self.stock:
            versions = ", ".join(map(" ".join, self.stock_versions.items()))
            lines += [f"Stock only retrieves, since it cannot answer without an LLM: {versions}."]
        return "\n".join(lines)


def _number(value: float | None) -> str:
    if value is None:
        return "-"
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", cpuinfo.read_text() if cpuinfo.exists() else "")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return (
        f"{named[1] if named else platform.machine()}, {cores} cores, {memory / 2**30:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}, "
        f"load {os.getloadavg()[0]:.1f} at the start"
    )
