import runpy
from pathlib import Path

PICTURES = Path(__file__).parents[2] / "docs" / "pictures"


def test_the_script_makes_just_the_pictures_that_are_kept_and_all_are_small(tmp_path):
    runpy.run_path(str(PICTURES / "make.py"))["make"](tmp_path)
    made, kept = sorted(tmp_path.iterdir()), sorted(PICTURES.glob("*.png"))
    assert made
    assert [path.name for path in made] == [path.name for path in kept]
    assert max(path.stat().st_size for path in made + kept) < 60_000
