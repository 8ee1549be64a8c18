"""`ask`, `tell` and `result` as MCP tools. Each call starts from the files and the answer log."""

import inspect
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import metadata
from pathlib import Path
from threading import Lock
from typing import Any, Literal, TypedDict

lazy from mcp.server.mcpserver import MCPServer
lazy from mcp.server.mcpserver.exceptions import ToolError

from askalign.alignment import Alignment
from askalign.errors import AskalignError, InputError
from askalign.loop.aligner import Aligner
from askalign.loop.result import JobResult
from askalign.readers import InputFile
from askalign.review.chat import Chat
from askalign.support.extras import require
from askalign.verifiers.prompts import quote
from askalign.writers import check_output

INSTRUCTIONS = (
    "Aligns two tables, databases or ontologies, with you as the judge. Call `ask`, answer its "
    "prompt yourself, and pass your answer to `tell`. Repeat until nothing is left to ask, then "
    "call `result`. Give every call the same source and target."
)
_READING = (
    "Give reading only when an error asks for it, and then in every call. It says how to read an "
    'input, as in {"source": {"separator": "tab"}}: its format, header (a row\'s number, or '
    '"none"), separator or encoding.'
)
# A longer list belongs in a file, not in the assistant's context.
MAX_PAIRS_SHOWN = 200
_MAX_NOTES, _MAX_NOTE = 20, 400


class Reading(TypedDict, total=False):
    """How to read an input."""

    format: str
    header: str
    separator: str
    encoding: str


class Tools:
    """The docstrings of the public methods are what the assistant reads.

    `options` are those of every job. They come from the user who started the server, so that no
    tool call can widen what is shared.
    """

    def __init__(self, options: Mapping[str, Any]) -> None:
        self._options = options
        self._written: set[Path] = set()
        # Calls arrive on several threads, and two on one job would each miss the other's answers.
        self._lock = Lock()

    def ask(
        self,
        source: str,
        target: str,
        max_tokens: int | None = None,
        reading: dict[Literal["source", "target"], Reading] | None = None,
    ) -> str:
        """Get the next prompt of a job. Answer it yourself, and pass your answer to `tell`.

        source and target are absolute paths of files or folders, or database URLs. Give
        max_tokens only if a prompt was too long for you to receive whole.
        """
        with self._job(source, target, reading) as aligner:
            prompt = Chat(aligner, max_tokens=max_tokens).ask()
            return prompt.text if prompt else "Nothing is left to ask. Call `result`."

    def tell(
        self,
        source: str,
        target: str,
        reply: str,
        reading: dict[Literal["source", "target"], Reading] | None = None,
    ) -> str:
        """Hand in your answer to a prompt from `ask`, and learn whether to ask again.

        reply has the form that the prompt gives, starting with its `askalign` line.
        """
        with self._job(source, target, reading) as aligner:
            chat = Chat(aligner)
            return chat.what_is_left(chat.tell(reply))

    def result(
        self,
        source: str,
        target: str,
        output: str | None = None,
        reading: dict[Literal["source", "target"], Reading] | None = None,
    ) -> str:
        """Get the alignment given the answers so far.

        output is the absolute path of a new file to write it to. Its ending picks the format:
        .tsv, .csv, .json, .sssom.tsv, .rdf, .sql, .yaml (a plan), .xlsx (a review sheet) or .html.
        """
        with self._job(source, target, reading) as aligner:
            alignment = aligner.alignment()
            wrote = [f"Wrote {self._write(alignment, output)}"] if output else []
            shares_all = self._options.get("share_values") and not self._options.get("hide_values")
            return "\n".join([*_summary(alignment, with_notes=bool(shares_all)), *wrote])

    def _write(self, alignment: JobResult, output: str) -> Path:
        path = Path(output).expanduser().absolute()
        if os.path.lexists(path) and path not in self._written:
            raise InputError(f"{path} exists, and was not written by this server: name a new file")
        check_output(path)
        alignment.write(
            path,
            share_values=self._options.get("share_values", False),
            hide_values=self._options.get("hide_values", ()),
        )
        self._written.add(path)
        return path

    @contextmanager
    def _job(
        self, source: str, target: str, reading: Mapping[Any, Reading] | None
    ) -> Iterator[Aligner]:
        try:
            with self._lock:
                inputs = [
                    self._input(side, path, (reading or {}).get(side, {}))
                    for side, path in (("source", source), ("target", target))
                ]
                yield Aligner(*inputs, **self._options)
        except AskalignError as error:
            raise ToolError(str(error)) from None
        except Exception as error:
            # Its own text may quote a cell.
            raise ToolError(
                f"askalign failed with {type(error).__name__}, and would again. Answers so far are "
                "kept. The user can see the details by running `askalign match` on these inputs."
            ) from None

    def _input(self, side: str, path: str, reading: Reading) -> InputFile:
        # These can make names of a table's cells, and names are always shown.
        shows_cells = reading.get("format", "table") != "table" or reading.get(
            "header", "1"
        ) not in ("1", "none")
        if shows_cells and not self._options.get("share_values"):
            raise InputError(
                "that format or header could show you the table's cells. The user can allow it by "
                "starting this server with --share-values, or run `askalign ask` with the option."
            )
        spelling = f'reading={{{{"{side}": {{{{"{{name}}": "{{value}}"}}}}}}}}'
        place = path if "://" in path else Path(path).expanduser()
        return InputFile(place, **reading, option_spelling=spelling)


def _summary(alignment: Alignment, *, with_notes: bool) -> Iterator[str]:
    yield (
        f"{len(alignment):,} pairs. About {alignment.expected_wrong:,.1f} are expected to be "
        f"wrong, and {alignment.expected_missed:,.1f} to be missing. The least certain come first:"
    )
    for pair in alignment.pairs[::-1][:MAX_PAIRS_SHOWN]:
        source, target = alignment.source[pair.source], alignment.target[pair.target]
        relation = f" ({pair.relation})" if alignment.relations else ""
        yield f"{quote(source.title)} -> {quote(target.title)} {pair.probability:.0%}{relation}"
    if len(alignment) > MAX_PAIRS_SHOWN:
        yield f"... and {len(alignment) - MAX_PAIRS_SHOWN:,} more"
    if any(pair.probability < 0.5 for pair in alignment):
        yield "A pair under 50% is listed where that is expected to raise F1. Check those."
    if required := [quote(one.title) for one in alignment.unmatched_targets if one.required]:
        yield f"Required targets with no source: {', '.join(required[:MAX_PAIRS_SHOWN])}"
    # Notes can quote an input's cells.
    if with_notes:
        yield from (f"Note: {quote(note, _MAX_NOTE)}" for note in alignment.notes[:_MAX_NOTES])


def mcp_server(options: Mapping[str, Any]) -> MCPServer[Any]:
    """A server whose jobs all have these options, which are those of `Aligner`."""
    require("mcp", extra="mcp", purpose="askalign mcp")
    server: MCPServer[Any] = MCPServer(
        "askalign",
        instructions=INSTRUCTIONS,
        version=metadata.version("askalign"),
        log_level="WARNING",
    )
    tools = Tools(options)
    for tool in (tools.ask, tools.tell, tools.result):
        description = f"{inspect.getdoc(tool)}\n\n{_READING}"
        server.add_tool(tool, description=description, structured_output=False)
    return server
