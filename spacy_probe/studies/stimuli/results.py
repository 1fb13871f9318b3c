"""What the results of every study of a table can do: show themselves, be saved and be read."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, ClassVar, Self

import pandas as pd

from ...common.escaping import for_xml, from_csv, printable
from ...common.files import StrPath
from ...common.results import Kind, check_results, json_kind, to_json, write_results
from ...common.supervision import Supervision
from ...errors import ProbeError
from ...evaluation.tables import format_table
from ...evaluation.wording import supervision_text
from ...report.charts import Chart
from ..citing import CITING_FILES

_DOCUMENTS = ("table.md", "table.tex", "figure.pdf", "figure.svg")
_FIRST = ("items.csv", "controls.csv", "summary.csv", "contrasts.csv", *_DOCUMENTS)  # of version 1
_TEXT = ("model", "kind", "system", "condition", "against", "measure", "head", "head_before")
_COUNTS = ("items", "sentences", "layer")


def results_kind(command: str) -> Kind:
    keys = ("format_version", "stimuli", "probes")
    return json_kind(
        f"results for {command}", f"{command}.json", *keys, first_files=lambda _: _FIRST
    )


@dataclass(frozen=True, repr=False)
class Results(ABC):
    """Each field but `record` is a DataFrame, and is saved as a CSV file of its name."""

    record: dict[str, Any]
    items: pd.DataFrame  # the user's rows, with what was measured
    summary: pd.DataFrame  # a row per system, condition and measure
    contrasts: pd.DataFrame  # a row per system, pair of conditions and measure

    kind: ClassVar[Kind]
    version: ClassVar[int] = 1

    @property
    @abstractmethod
    def table(self) -> pd.DataFrame:
        """The summary for reading."""

    @property
    @abstractmethod
    def figure(self) -> Chart: ...

    @abstractmethod
    def sections(self) -> dict[str, pd.DataFrame]:
        """The tables that a terminal or a notebook shows, by what is written above each."""

    @abstractmethod
    def methods(self) -> dict[str, str]:
        """methods.md and references.bib."""

    @property
    def supervision(self) -> Supervision:
        """The most that any of the models' results owes to gold trees."""
        return Supervision(**self.record["supervision"])

    @property
    def notes(self) -> list[str]:
        return self.record["notes"]

    @property
    def caption(self) -> str:
        return supervision_text(self.supervision)

    def __repr__(self) -> str:
        tables = [f"{title}\n{format_table(t, 'text')}" for title, t in self._shown().items()]
        return "\n".join([*tables, *map(printable, self._remarks())])

    def _repr_html_(self) -> str:
        tables = (
            f"<p>{for_xml(title)}</p>{table.to_html(index=False, border=0)}"
            for title, table in self._shown().items()
        )
        remarks = (f"<p>{for_xml(remark)}</p>" for remark in self._remarks())
        return "".join([*tables, *remarks, self.figure.svg()])

    def _shown(self) -> dict[str, pd.DataFrame]:
        """A model or a condition that all rows share is said once, which keeps tables narrow."""
        shown = {}
        for title, table in self.sections().items():
            labels = [name for name in ("model", "condition") if name in table]
            shared = [name for name in labels if table[name].nunique() == 1]
            if len(table):
                said = [f"{name.title()}: {printable(table[name].iloc[0])}" for name in shared]
                shown["\n".join([*said, title])] = table.drop(columns=shared)
        return shown

    def _remarks(self) -> list[str]:
        return [self.caption, *(f"Note: {note}" for note in self.notes)]

    @classmethod
    def frames(cls) -> list[str]:
        return [field.name for field in fields(cls) if field.name != "record"]

    @classmethod
    def files(cls) -> list[str]:
        return [*(f"{name}.csv" for name in cls.frames()), *_DOCUMENTS, *CITING_FILES]

    @classmethod
    def check(cls, folder: StrPath | None, inputs: Iterable[StrPath | None]) -> None:
        """Refuse, before the work, a folder that cannot take these results."""
        if folder is not None:
            check_results(folder, cls.kind, cls.files(), inputs)

    def save(self, folder: StrPath) -> None:
        files: dict[str, str | bytes] = {
            self.kind.marker: to_json(self.record),
            **{f"{name}.csv": format_table(getattr(self, name), "csv") for name in self.frames()},
            **{
                f"table.{format}": format_table(self.table, format, notes=[self.caption])
                for format in ("md", "tex")
            },
            "figure.pdf": self.figure.pdf(),
            "figure.svg": self.figure.svg(),
            **self.methods(),
        }
        write_results(folder, self.kind, files, [self.record["stimuli"]["path"]])

    def saved(self, folder: StrPath | None) -> Self:
        if folder is not None:
            self.save(folder)
        return self

    @classmethod
    def load(cls, folder: StrPath) -> Self:
        record = json.loads(Path(folder, cls.kind.marker).read_text("utf-8"))
        if record["format_version"] not in range(1, cls.version + 1):
            raise ProbeError(
                f"{folder} is in format {record['format_version']!r}, and this spacy-probe reads"
                f" formats up to {cls.version}. Upgrade spacy-probe."
            )
        frames = {name: _read_frame(Path(folder, f"{name}.csv")) for name in cls.frames()}
        return cls(cls.migrated(record, frames["summary"]), **frames)

    @classmethod
    def migrated(cls, record: dict[str, Any], summary: pd.DataFrame) -> dict[str, Any]:
        """A stored record, as this version would have written it."""
        return record


def _read_frame(path: Path) -> pd.DataFrame:
    """The user's columns, which stand before `model`, stay text whatever they look like."""
    try:
        frame = pd.read_csv(path, dtype=str, keep_default_na=False).map(from_csv)
        for name in frame.columns[[*frame.columns].index("model") :]:
            frame[name] = _typed(name, [cell or None for cell in frame[name]])
    except (OSError, ValueError) as error:
        raise ProbeError(f"{path} is missing or damaged: {error}") from None
    return frame.rename(columns=from_csv)


def _typed(name: str, cells: list[str | None]) -> Any:
    if name in _TEXT or name.endswith("_word"):
        return cells
    if name in _COUNTS or name.endswith("_id"):
        return pd.array([cell and int(cell) for cell in cells], "Int64")
    if "True" in cells or "False" in cells:
        return [cell and cell == "True" for cell in cells]
    return [float(cell or "nan") for cell in cells]
