"""Race separatrix against its peers, or check its budgets. docs/speed.md explains both."""

import argparse
import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks import board, budgets, cases, race, report
from benchmarks.datasets import MissingDataError
from benchmarks.machine import REPOSITORY, Machine
from benchmarks.markdown import read_section, replace_section

PAGE = REPOSITORY / "docs" / "speed.md"
COMMAND = "python -m benchmarks"


def main() -> int:
    parser = _parser()
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    pythons = {"ours": sys.executable, "peers": options.peers, "multicore": options.multicore}
    machine = Machine(pythons, options.lock)
    try:
        chosen = cases.select(options.rows)
    except ValueError as error:
        parser.error(str(error))
    if options.write and (options.ours_only or options.search_only or options.budgets is not None):
        parser.error("--write takes only rows that were raced side by side")
    try:
        if options.saved:
            _publish([board.Entry.latest(case) for case in chosen], write=options.write)
            return 0
        if options.budgets is not None:
            return _check_budgets(machine, options.budgets)
        for case in chosen:
            cases.CASES[case].load()  # a missing file should stop the run now, not an hour in
        if options.search_only:
            return _search(machine, chosen, options)
        return _race(machine, chosen, options)
    except (MissingDataError, board.NotRacedError, budgets.FitFailedError) as error:
        parser.exit(1, f"{error}\n")
    except subprocess.CalledProcessError as error:
        parser.exit(1, f"{error}\n{(error.stderr or b'').decode()}")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=COMMAND, description=__doc__)
    add, add_mode = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add("rows", nargs="*", help="rows or cases, such as 7 or 8b; with none, run all and rewrite the page")
    add_mode("--ours-only", action="store_true", help="time separatrix alone, beside cached peer times")
    add_mode("--search-only", action="store_true", help="find the peers' settings, and do not race")
    add_mode("--saved", action="store_true", help="show each row's latest race, and time nothing")
    add_mode("--budgets", nargs="*", choices=list(budgets.BUDGETS), help="check these budgets, or all")
    add("--write", action="store_true", help="put these rows on the page, and keep its other rows")
    add("--search-again", action="store_true", help="discard the peers' cached settings")
    for name, holds in [("peers", "the peers"), ("multicore", "liblinear-multicore")]:
        variable = f"SEPARATRIX_{name.upper()}_PYTHON"
        default, help_text = os.environ.get(variable, sys.executable), f"has {holds} (default: ${variable})"
        add(f"--{name}", metavar="PYTHON", type=_interpreter, default=default, help=help_text)
    add("--lock", metavar="FILE", type=Path, help="hold this file's lock while timing, to share a machine")
    return parser


def _interpreter(name: str) -> str:
    if not (found := shutil.which(name)):
        raise argparse.ArgumentTypeError(f"{name} is not a program")
    return str(Path(found).absolute())  # not resolved: a virtual environment's python is a link


def _search(machine: Machine, chosen: list[str], options: argparse.Namespace) -> int:
    for case in chosen:
        found = race.search(machine, case, afresh=options.search_again)
        print(f"\n{case}: {found.task}. Best known score: {found.record.best()!r}")
        print(report.search_outcome(found.standings()))
    return 0


def _race(machine: Machine, chosen: list[str], options: argparse.Namespace) -> int:
    run = report.provenance(machine, " ".join([COMMAND, *options.rows]), with_peers=True)
    entries, passed = [], True
    for case in chosen:
        logging.info(f"{case}: {cases.CASES[case]}")
        if options.ours_only:
            result = race.run_alone(machine, case)
            entries.append(report.entry(result, "The peers' times come from the cache, not from this run."))
        else:
            result = race.race(machine, case, afresh=options.search_again)
            entries.append(report.entry(result, run))
            entries[-1].save()
        passed &= result.passed
    _publish(entries, write=options.write or not (options.rows or options.ours_only))
    return 0 if passed else 1


def _publish(entries: list[board.Entry], *, write: bool) -> None:
    print(board.render(entries))
    if write:
        kept = [entry for entry in board.parse(read_section(PAGE, "race")) if entry.case in cases.CASES]
        replace_section(PAGE, "race", board.render(board.merged(kept, entries)))


def _check_budgets(machine: Machine, names: list[str]) -> int:
    checks = []
    for name in names or budgets.BUDGETS:
        logging.info(name)
        checks += budgets.BUDGETS[name](machine)
    provenance = report.provenance(machine, " ".join([COMMAND, "--budgets", *names]), with_peers=False)
    text = f"{provenance}\n\n{budgets.report(checks)}"
    print(text)
    if not names:
        replace_section(PAGE, "budgets", text)
    return 0 if all(check.holds for check in checks) else 1


if __name__ == "__main__":
    sys.exit(main())
