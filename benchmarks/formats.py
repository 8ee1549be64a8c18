"""Every command, reader and writer on a small and a large input, from Python and as a process."""

import json
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

import askalign
from askalign.readers.ontologies.graph import local_name
from askalign.writers import ENDINGS, write_table
from askalign.writers.files import TABLE_ENDINGS
from benchmarks import generated
from benchmarks.suites import Bench, print_table
from benchmarks.timing import ASKALIGN, measure, timed

# Rows of a table of 40 columns; classes of an ontology, and columns of a declared schema.
_SIZES = {"small": (200, 200), "large": (30_000, 10_000)}
_NOBODY = {"verifier": "none", "answers": False}


def _declared(folder: Path, columns: int) -> None:
    tables = {f"t{t}": [f"amount_{t}_{c}" for c in range(20)] for t in range(columns // 20)}
    rows = [(t, c, "int", f"The {c} of {t}") for t, own in tables.items() for c in own]
    write_table(folder / "dictionary.csv", ["table", "column", "type", "description"], rows)
    ddl = "".join(f"CREATE TABLE {t} ({' int, '.join(own)} int);\n" for t, own in tables.items())
    (folder / "schema.sql").write_text(ddl)
    models = [{"name": t, "columns": [{"name": c} for c in own]} for t, own in tables.items()]
    (folder / "schema.yml").write_text(json.dumps({"models": models}, indent=1))
    (folder / "schema.sqlite").unlink(missing_ok=True)
    with closing(sqlite3.connect(folder / "schema.sqlite")) as database:
        database.executescript(f"BEGIN; {ddl} COMMIT;")


def _syntaxes(turtle: Path) -> None:
    import pyhornedowl
    from pyoxigraph import RdfFormat, parse, serialize

    for end, syntax in ((".rdf", RdfFormat.RDF_XML), (".jsonld", RdfFormat.JSON_LD)):
        serialize(parse(path=turtle), turtle.with_suffix(end), syntax)
    ontology = pyhornedowl.open_ontology_from_file(str(turtle.with_suffix(".rdf")), "rdf")
    for end in ("owx", "ofn"):
        ontology.save_to_file(str(turtle.with_suffix(f".{end}")), end)
    stanzas = (
        f"[Term]\nid: G:{local_name(term.id)}\nname: {term.label}\n"
        + "".join(f'synonym: "{name.text}" EXACT []\n' for name in term.names[1:])
        + "".join(f"is_a: G:{local_name(link.to)}\n" for link in term.links)
        for term in askalign.read_schema(turtle)
    )
    turtle.with_suffix(".obo").write_text("\n".join(stanzas))


def _steps(folder: Path, rows: int, terms: int):
    """Each step's title, its function, and its command if it has one to itself."""
    tables, ontologies = folder / "tables", folder / "ontologies"
    generated.tables(tables, 40, rows)
    generated.ontologies(ontologies, terms)
    _declared(tables, terms)
    _syntaxes(ontologies / "source.ttl")
    data = tables / "source.csv", tables / "target.csv", tables / "reference.tsv"
    inputs, reference = (
        [ontologies / f"{s}.ttl" for s in ("source", "target")],
        ontologies / "reference.tsv",
    )

    for end in TABLE_ENDINGS:
        table = tables / f"applied{end}"
        yield (
            f"`apply` to {end}",
            partial(askalign.apply, *data, table),
            ["apply", *data, "-o", table],
        )
        yield f"Read {end}", partial(askalign.read_schema, table), ["inspect", table]
    for file in (
        tables / "dictionary.csv",
        *sorted(tables.glob("schema.*")),
        *sorted(ontologies.glob("source.*")),
    ):
        title = "a dictionary" if file.suffix == ".csv" else file.suffix
        yield f"Read {title}", partial(askalign.read_schema, file), ["inspect", file]

    options = ["--verifier", "none", "--answers", folder / "answers.jsonl"]
    yield "`match`", partial(askalign.match, *inputs, **_NOBODY), ["match", *inputs, *options]
    yield "`rerank`", partial(askalign.rerank, *inputs, **_NOBODY), ["rerank", *inputs, *options]
    audit = partial(askalign.verify, *inputs, reference, **_NOBODY)
    yield "`verify`", audit, ["verify", *inputs, reference, *options]
    of_terms, of_columns = (askalign.match(*pair, **_NOBODY) for pair in (inputs, data[:2]))

    def evaluated(file):
        return askalign.evaluate(askalign.read_mapping(file), askalign.read_mapping(reference))

    for end in ENDINGS:
        file = folder / f"result{end}"
        yield f"Write {end}", partial((of_columns if end == ".sql" else of_terms).write, file), None
        if end not in (".sql", ".html"):
            yield f"`evaluate` {end}", partial(evaluated, file), ["evaluate", file, reference]


def formats(bench: Bench) -> None:
    """Seconds for each command, reader and writer. Python's are once the imports are done."""
    seconds = {}
    for size, (rows, terms) in _SIZES.items():
        for title, step, words in _steps(bench.work / "formats" / size, rows, terms):
            if size == "small":
                step()
            figures = timed(step), words and measure(*ASKALIGN, *words)[0]
            seconds.setdefault(title, []).extend(f and f"{f:.2f}" for f in figures)
    header = [f"{way}, {size}" for size in _SIZES for way in ("Python", "Command")]
    print_table(["Step", *header], ([title, *each] for title, each in seconds.items()))
