"""The scoreboard as text. It is read back from the page, so that a race of some rows replaces just those."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from statistics import geometric_mean

from benchmarks.cases import OUTSIDE_THE_MEAN, row_of
from benchmarks.datasets import CACHE
from benchmarks.markdown import read_tables, table

DISTURBED = "Other processes were running while these were timed: "
SEVERAL_RUNS = "Each ratio comes from one side-by-side run, but the rows were not all raced in the same run."

Cells = dict[str, str]  # by column


class NotRacedError(Exception):
    """The cache has no result for a case."""


@dataclass(frozen=True)
class Entry:
    """One case's line in each table, and the run that they come from."""

    case: str
    scores: Cells
    costs: Cells
    peers: Cells
    run: str
    disturbed: bool

    def save(self) -> None:
        (CACHE / "results").mkdir(parents=True, exist_ok=True)
        (CACHE / "results" / f"{self.case}.json").write_text(json.dumps(asdict(self), indent=1))

    @classmethod
    def latest(cls, case: str) -> "Entry":
        if not (path := CACHE / "results" / f"{case}.json").exists():
            raise NotRacedError(f"{case} has no saved result. Race it first.")
        return cls(**json.loads(path.read_text()))


def merged(old: Iterable[Entry], new: Iterable[Entry]) -> list[Entry]:
    latest = {entry.case: entry for entry in [*old, *new]}
    return sorted(latest.values(), key=lambda entry: (int(row_of(entry.case)), entry.case))


def render(entries: list[Entry]) -> str:
    disturbed = ", ".join(entry.case for entry in entries if entry.disturbed)
    parts = [
        *_runs(entries),
        _table(entries, "scores"),
        _mean(entries),
        disturbed and f"{DISTURBED}{disturbed}.",
        "### Start-up and memory",
        _table(entries, "costs"),
        "### Every peer",
        _table(entries, "peers"),
    ]
    return "\n\n".join(filter(None, parts))


def parse(text: str) -> list[Entry]:
    """Undo `render`. Text with no tables has no entries."""
    tables = [{cells.pop("Row"): cells for cells in rows} for rows in read_tables(text)]
    if not tables:
        return []
    runs = {
        case: f"{command}\n{versions}"
        for commands, versions in re.findall(
            r"((?:^.*One run of .+\n)+)\n?(Versions: .+)", text, re.MULTILINE
        )
        for cases, command in re.findall(r"^(?:- Rows ([\w, ]+)\. )?(One run of .+)", commands, re.MULTILINE)
        for case in (cases.split(", ") if cases else tables[0])
    }
    disturbed = "".join(re.findall(f"{DISTURBED}(.+)\\.", text)).split(", ")
    return [
        Entry(case, *(each[case] for each in tables), runs[case], case in disturbed) for case in tables[0]
    ]


def _runs(entries: list[Entry]) -> list[str]:
    cases = defaultdict(list)
    for entry in entries:
        cases[entry.run].append(entry.case)
    if len(cases) == 1:
        return list(cases)
    by_versions = defaultdict(list)
    for run, names in cases.items():
        command, _, versions = run.partition("\n")
        by_versions[versions].append(f"- Rows {', '.join(names)}. {command}\n")
    return [SEVERAL_RUNS, *(f"{''.join(lines)}\n{versions}" for versions, lines in by_versions.items())]


def _table(entries: list[Entry], part: str) -> str:
    rows = [{"Row": entry.case} | getattr(entry, part) for entry in entries]
    header = list(dict.fromkeys(column for row in rows for column in row))
    return table(header, ([row.get(column, "") for column in header] for row in rows))


def _mean(entries: list[Entry]) -> str:
    """Each row counts once, however many cases it has. A failure leaves no mean."""
    left_out = sorted({row_of(entry.case) for entry in entries} & OUTSIDE_THE_MEAN)
    entries = [entry for entry in entries if row_of(entry.case) not in left_out]
    cells = [entry.scores["Ratio"] for entry in entries]
    if len(cells) < 2 or not all(cells):
        return ""
    rows = defaultdict(list)
    for entry, cell in zip(entries, cells, strict=True):
        rows[row_of(entry.case)].append(float(cell.removeprefix("over ").removesuffix("×")))
    bound = "over " if any(cell.startswith("over") for cell in cells) else ""
    mean = geometric_mean(map(geometric_mean, rows.values()))
    note = "".join(f" Row {row} is left out." for row in left_out)
    return f"Geometric mean over the rows: **{bound}{mean:.2f}×**.{note}"
