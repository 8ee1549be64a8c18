import csv
import json

import polars as pl
import pytest
from python_calamine import CalamineWorkbook

from askalign.errors import InputError
from askalign.writers import write_table


def read(path):
    if path.suffix == ".xlsx":
        book = CalamineWorkbook.from_path(path)
        return book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    if path.suffix == ".parquet":
        frame = pl.read_parquet(path)
        return [frame.columns, *frame.rows()]
    with path.open(newline="", encoding="utf-8") as file:
        if path.suffix == ".jsonl":
            rows = [json.loads(line) for line in file]
            return [rows[0], *(row.values() for row in rows)]
        return list(csv.reader(file, delimiter="," if path.suffix == ".csv" else "\t"))


@pytest.mark.parametrize("end", [".csv", ".tsv", ".jsonl", ".parquet", ".xlsx"])
def test_values_pass_through_unchanged(awkward, tmp_path, end):
    rows = [[pair.source, None, "12345678901234567890"] for pair in awkward]
    rows.insert(1, [None, None, None])
    write_table(tmp_path / f"t{end}", ["=a", "b c", "d"], iter(rows))
    found = [[value or None for value in row] for row in read(tmp_path / f"t{end}")]
    assert found == [["=a", "b c", "d"], *rows]


@pytest.mark.parametrize("end", [".csv", ".parquet", ".xlsx"])
def test_no_rows_leaves_the_header(tmp_path, end):
    write_table(tmp_path / f"t{end}", ["a", "b"], [])
    assert read(tmp_path / f"t{end}") == [["a", "b"]]


def test_a_cell_too_long_for_excel_is_refused_not_cut(tmp_path):
    with pytest.raises(InputError, match=r"t\.xlsx: row 2, column 1"):
        write_table(tmp_path / "t.xlsx", ["a"], [["x" * 40_000]])
    assert not list(tmp_path.iterdir())


def test_a_failure_among_the_rows_leaves_no_half_table(tmp_path):
    def rows():
        yield ["1"]
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_table(tmp_path / "t.csv", ["a"], rows())
    assert not list(tmp_path.iterdir())
