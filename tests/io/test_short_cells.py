import polars as pl

from separatrix.io import delimited
from separatrix.io.tables import ReadOptions, read_batches, read_table


def test_a_block_of_many_cells_is_cut_without_changing_a_row(tmp_path, monkeypatch):
    monkeypatch.setattr(delimited, "_MOST_CELLS", 7)
    file = tmp_path / "a.csv"
    file.write_text("a,b\n" + "".join(f'{n},"x\ny"\n' if n % 7 == 0 else f"{n},z\n" for n in range(100)))
    whole, batches = read_table(file, ["a"], ReadOptions()), list(read_batches(file, ["a"], ReadOptions()))
    assert max(map(len, batches)) < 20
    assert pl.concat([batch.frame for batch in batches]).equals(whole.frame)
    assert [line for batch in batches for line in batch.places] == whole.places.tolist()
