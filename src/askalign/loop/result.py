"""What a job returns."""

import os
from collections.abc import Collection
from pathlib import Path

lazy import polars

from askalign.alignment import Alignment
lazy from askalign.writers import columns, to_html, write


class JobResult(Alignment):
    """An alignment that can also write itself, become a frame and show itself in a notebook."""

    def to_frame(self, *, all: bool = False) -> polars.DataFrame:
        """The chosen pairs or, with `all`, every candidate."""
        return polars.DataFrame(columns(self, all=all))

    def write(
        self,
        path: str | os.PathLike[str],
        *,
        all: bool = False,
        share_values: bool = False,
        hide_values: Collection[str] = (),
        dialect: str | None = None,
    ) -> None:
        """Write the format that the file's ending names; with `all`, every candidate."""
        write(
            self,
            Path(path),
            all=all,
            share_values=share_values,
            hide_values=hide_values,
            dialect=dialect,
        )

    def _repr_html_(self) -> str:
        return to_html(self)
