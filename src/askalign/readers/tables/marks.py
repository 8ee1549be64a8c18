"""What people write on a workbook outside its cells' text. It is found here, and never read."""

import re
lazy import zipfile

from askalign.readers.files import WORKBOOKS, File, ending, reading

# In Office Open XML, and in OpenDocument.
_STRUCK = re.compile(rb'<(\w+:)?strike(?! val="(0|false))|line-through-style="(?!none)')
_STYLED_PARTS = re.compile(r"xl/(styles|sharedStrings)\.xml|content\.xml")
_NOTE = re.compile(rb"<(\w+:)?(comment|threadedComment|annotation)[ >]")
_NOTED_PARTS = re.compile(r".*comment.*\.xml|content\.xml", re.IGNORECASE)


def has_struck_text(path: File) -> bool:
    return _holds(path, _STRUCK, parts=_STYLED_PARTS)


def has_cell_notes(path: File) -> bool:
    return _holds(path, _NOTE, parts=_NOTED_PARTS)


def _holds(path: File, mark: re.Pattern[bytes], *, parts: re.Pattern[str]) -> bool:
    if ending(path) not in WORKBOOKS or not zipfile.is_zipfile(path):
        return False
    with reading(path, zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        names = filter(parts.fullmatch, archive.namelist())
        return any(mark.search(archive.read(name)) for name in names)
