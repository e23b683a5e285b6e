"""A race's results, in words and tables."""

import platform

from benchmarks.board import Entry
from benchmarks.entrants import ENTRANTS, OURS, PEERS
from benchmarks.machine import Machine, hardware
from benchmarks.markdown import duration, megabytes, table
from benchmarks.race import Result
from benchmarks.search import Standing

SCORES = ["Work", "Ours", "Fastest peer", "Its time", "Ratio", "Our excess", "With intercept"]
COSTS = ["Warm", "New process", "First ever", "Our extra memory", "Fastest peer's"]


def entry(result: Result, run: str) -> Entry:
    """Put a result into the scoreboard's words. `run` says where it comes from."""
    scores = dict(zip(SCORES, _scoreboard_row(result), strict=True))
    costs = dict(zip(COSTS, _costs_row(result), strict=True))
    peers = {peer.name: _peer_cell(result, peer.name) for peer in PEERS}
    return Entry(result.case, scores, costs, peers, run, result.disturbed)


def search_outcome(standings: list[Standing]) -> str:
    rows = [
        [each.peer.name, _setting(each, each.passed and each.passed.tol), _outcome(each)]
        for each in standings
    ]
    return table(["Peer", "Solver", "Time"], rows)


def provenance(machine: Machine, command: str, *, with_peers: bool) -> str:
    entrants = ENTRANTS.values() if with_peers else [OURS]
    versions = [f"{each.name} {machine.version(each) or 'not installed'}" for each in entrants]
    versions[1:1] = [f"{name} {machine.version(OURS, name)}" for name in ("numpy", "scipy", "numba")]
    return (
        f"One run of `{command}` on {hardware()}, with Python {platform.python_version()}.\n"
        f"Versions: {', '.join(versions)}."
    )


def _scoreboard_row(result: Result) -> list[str]:
    fastest, raced = result.fastest, result.ours["raced"]
    excess = result.record.excess(raced)
    peer = ["none finished" if result.standings else "none run", ""]
    if fastest:
        setting = _setting(fastest.standing, fastest.tol)
        peer = [f"{fastest.standing.peer.name} {setting}", duration(fastest.timing.seconds)]
    ratio = f"{'' if fastest else 'over '}{result.ratio:.2f}×" if result.ratio else ""
    with_intercept = _our_time(result, "intercept") if "intercept" in result.ours else ""
    if with_intercept and result.passed:
        with_intercept += f" ({result.ours['intercept'].seconds / raced.seconds:.2f}×)"
    ours, our_excess = _our_time(result, "raced"), "" if excess is None else f"{excess:.1g}"
    return [str(result.record.task), ours, *peer, ratio, our_excess, with_intercept]


def _our_time(result: Result, problem: str) -> str:
    timing = result.ours[problem]
    if result.record.passes(timing, problem):
        return duration(timing.seconds)
    excess = result.record.excess(timing, problem)
    shortfall = "cut off" if excess is None else f"excess {excess:.1e}"
    return f"**failed**: {timing.error or f'{shortfall} after {duration(timing.seconds)}'}"


def _costs_row(result: Result) -> list[str]:
    raced = result.ours["raced"]
    first_ever = result.first_ever and result.first_ever.first_seconds
    times = map(duration, (raced.seconds, raced.first_seconds, first_ever))
    sizes = map(megabytes, (raced.extra_bytes, result.fastest and result.fastest.timing.extra_bytes))
    return [*times, *sizes]


def _peer_cell(result: Result, peer: str) -> str:
    raced = [each.timing.seconds for each in result.finishes if each.standing.peer.name == peer]
    if raced:
        return f"**{duration(min(raced))}**"
    standings = [each for each in result.standings if each.peer.name == peer]
    # The kindest reading: a pass, or else the lowest bound, or else an error.
    kindest = min(
        standings, key=lambda each: (not each.passed, bool(each.error), _seconds(each)), default=None
    )
    return "" if kindest is None else "error" if kindest.error and not kindest.passed else _outcome(kindest)


def _seconds(standing: Standing) -> float:
    return standing.passed.seconds if standing.passed else standing.slower_than


def _outcome(standing: Standing) -> str:
    if standing.passed:
        return duration(standing.passed.seconds)
    return standing.error or f"over {duration(standing.slower_than)}"


def _setting(standing: Standing, tol: float | None) -> str:
    return f"`{standing.solver.name}`" + (f", tol {tol:g}" if tol else "")
