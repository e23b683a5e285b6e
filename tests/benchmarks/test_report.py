import pytest

from benchmarks import board, cases, markdown, record, report
from benchmarks.entrants import PEERS
from benchmarks.entrants.base import Solver
from benchmarks.ladder import loosest_pass
from benchmarks.race import Finish, Result
from benchmarks.search import Standing
from benchmarks.stopwatch import Timing

STANDING = Standing(PEERS[0], Solver("newton"), [], None, None)


@pytest.fixture
def known(tmp_path, monkeypatch):
    monkeypatch.setattr(record, "CACHE", tmp_path)
    fresh = record.Record(cases.CASES["1"])
    fresh.offer(Timing(1, score=100))
    return fresh


def raced(known, ours, peer_seconds=None, case="1"):
    finishes = [Finish(STANDING, 0.1, Timing(peer_seconds, score=100))] if peer_seconds else []
    return Result(case, known, {"raced": ours}, finishes=finishes, standings=[STANDING])


def scoreboard(results):
    return board.render([report.entry(result, "") for result in results])


def test_a_loss_is_published(known):
    assert "| 0.50×" in scoreboard([raced(known, Timing(2, score=100), 1)])


def test_with_no_peer_finishing_the_ratio_is_a_lower_bound(known):
    assert "over 30.00×" in scoreboard([raced(known, Timing(2, score=100))])


@pytest.mark.parametrize("ours", [Timing(1, score=100.001), Timing(60), Timing(0, error="ValueError")])
def test_missing_the_bar_fails_the_row_and_leaves_no_ratio(known, ours):
    text = scoreboard([raced(known, ours, 9), raced(known, ours, 9, "2")])
    assert "**failed**" in text
    assert "×" not in text


def test_a_row_counts_once_in_the_mean(known):
    times = {"1": 16, "5a": 2, "5b": 0.5}
    results = [raced(known, Timing(1, score=100), seconds, case) for case, seconds in times.items()]
    assert "**4.00×**" in scoreboard(results)


def test_a_race_of_some_rows_replaces_only_those(known, tmp_path, monkeypatch):
    def entries(run, times, disturbed=False):
        ours = Timing(1, score=100, disturbed=disturbed)
        return [
            report.entry(raced(known, ours, seconds, case), f"One run of `{run}` on a | b.\nVersions: 1.")
            for case, seconds in times.items()
        ]

    monkeypatch.setattr(board, "CACHE", tmp_path)
    first, later = entries("all", {"1": 8, "2": 5, "16": 2}, True), entries("2 10a", {"10a": 1, "2": 16})
    for entry in later:
        entry.save()
    assert board.parse("Run it to fill this section.") == []
    page = board.render(board.merged(board.parse(board.render(first)), map(board.Entry.latest, ["10a", "2"])))
    assert board.parse(page) == [first[0], later[1], later[0], first[2]]
    assert "Rows 1, 16. One run of `all`" in page
    assert "**4.00×**" in page
    with pytest.raises(board.NotRacedError, match="16 has no saved result"):
        board.Entry.latest("16")


def test_a_better_score_re_ranks_saved_attempts(known):
    known.enter("peer", "version 1", afresh=False)
    known.add("peer", "newton", 0.1, Timing(1, score=100.00005))
    known.add("peer", "newton", 0.01, Timing(2, score=100))
    reread = record.Record(known.task)
    assert loosest_pass(reread.attempts("peer", "newton"), 1e-6).tol == 0.1
    reread.offer(Timing(1, score=99.99993))
    assert loosest_pass(reread.attempts("peer", "newton"), 1e-6).tol == 0.01
    reread.enter("peer", "version 2", afresh=False)
    assert reread.attempts("peer", "newton") == []


def test_a_disturbed_attempt_is_made_again_by_the_next_search(known):
    known.enter("peer", "version 1", afresh=False)
    known.add("peer", "newton", 0.1, Timing(9, score=100, disturbed=True))
    known.add("peer", "newton", 0.01, Timing(2, score=100))
    known.enter("peer", "version 1", afresh=False)
    assert [each.tol for each in known.attempts("peer", "newton")] == [0.01]


def test_only_the_marked_section_is_rewritten(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("before\n<!-- race: start -->\nold\n<!-- race: end -->\nafter\n")
    markdown.replace_section(page, "race", markdown.table(["Row"], [["a|b"]]))
    expected = "before\n<!-- race: start -->\n| Row  |\n| ---- |\n| a\\|b |\n<!-- race: end -->\nafter\n"
    assert page.read_text() == expected
    with pytest.raises(ValueError, match="budgets: start"):
        markdown.replace_section(page, "budgets", "new")
    assert page.read_text() == expected


def test_a_row_selects_its_cases_only():
    assert cases.select(["1", "8", "8b"]) == ["1", "8a", "8b"]
    with pytest.raises(ValueError, match="no row or case 99"):
        cases.select(["99"])
