"""The tables that a file, workbook or folder holds, and what each is called."""

from dataclasses import replace
from pathlib import Path

from askalign.errors import InputError
from askalign.readers.files import ending, reading
from askalign.readers.formats import TABLE_ENDINGS
from askalign.readers.input_file import InputFile
from askalign.readers.tables.grid import Grid
from askalign.readers.tables.grids import read_grids


def named_grids(file: InputFile) -> list[Grid]:
    """Every table, at least one. The only table of a file that was given by itself has no name."""
    with reading(file):
        is_folder = Path(file).is_dir()
    return _folder_grids(file) if is_folder else _file_grids(file, stem="")


def _file_grids(file: InputFile, stem: str) -> list[Grid]:
    grids = read_grids(file)
    for grid in grids:
        grid.name, grid.stem = grid.sheet if len(grids) > 1 else stem, stem
    return grids


def _folder_grids(folder: InputFile) -> list[Grid]:
    grids: list[Grid] = []
    skipped = []
    with reading(folder):
        # Office keeps a lock file beside each open workbook, whose name begins with ~$.
        paths = sorted(p for p in Path(folder).iterdir() if not p.name.startswith((".", "~$")))
    for path in paths:
        if path.is_file() and ending(path) in TABLE_ENDINGS:
            stem = path.name[: path.name.lower().rindex(ending(path))]
            grids += _file_grids(replace(folder, path=path), stem)
        else:
            skipped.append(path.name)
    if not grids:
        endings = ", ".join(sorted(TABLE_ENDINGS))
        raise InputError(f"{folder}: the folder holds no tables ({endings})")
    if skipped:
        grids[0].input_notes.append(f"skipped, as not tables: {', '.join(skipped)}")
    return grids
