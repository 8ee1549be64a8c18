"""Tables with a known truth, saved in many ways: each is read as that truth, or refused."""

import csv
import io
import random
from collections import Counter

import duckdb
import pytest

from askalign.errors import InputError
from askalign.readers import InputFile, read_tables

PEOPLE = ["Ada Example", "Bo Sample", "Cy Instance", "Di Case", "Ed Model", "Flo Trial"]
TOWNS = ["Leeds", "Porto", "Lyon", "New York", "Oslo", "Graz", "Gent", "Bath", "Cork"]
REMARKS = ["call first", "late, again", 'said "no"', "a; b", "two\nlines", "x|y", "ok", '1/2" bolt']
# For each kind of column: names that are common words, names that are not, and its values.
TEXT_COLUMNS = [
    (["name", "Full Name", "Name:"], ["who", "Kto"], lambda r: r.choice(PEOPLE)),
    (["city", "Town"], ["where", "Miasto"], lambda r: r.choice(TOWNS)),
    (["notes", "Comments"], ["uwagi", "Why?"], lambda r: r.choice(REMARKS)),
    (["status", "Type"], ["kind", "Q7"], lambda r: r.choice(["open", "closed", "held"])),
]
TYPED_COLUMNS = [
    (["id", "Qty"], ["n", "#"], lambda r: str(r.randrange(3000))),
    (["price", "Weight, kg"], ["net", "PM2.5"], lambda r: f"{r.uniform(-9, 900):.2f}"),
    (["amount", "Cost (EUR)"], ["kwota"], lambda r: f"{r.uniform(0, 90):.2f}".replace(".", ",")),
    (["date", "Start date"], ["when"], lambda r: f"2024-{r.randint(1, 12):02}-{r.randint(10, 28)}"),
    (["year"], ["rok"], lambda r: str(r.randint(1990, 2024))),
    (["email", "E-mail:"], ["poczta"], lambda r: f"u{r.randrange(99)}@example.com"),
    (["sku", "Phone"], ["ref", "ISO3166"], lambda r: f"C-{r.randrange(1000, 9999)}"),
]
PREAMBLES = [
    [["Sales report"]],
    [["Sales report, first quarter"], []],
    [["Report"], ["Exported:", "2024-01-31"], []],
    [["Exported", "2024-01-31"], ["Rows", "12"], []],
    [["Account", "12345678"], ["Owner", "Ann Other"], ["Currency", "EUR"], []],
    [["# made by a program"], ["# version 2; do not edit"]],
    [[], []],
]


def generate(seed):
    """A file's text, the truth about it, and whether it is ordinary: one that needs no option."""
    r = random.Random(seed)
    columns = r.sample(TEXT_COLUMNS + TYPED_COLUMNS, r.randint(2, 6))
    typed = any(column in TYPED_COLUMNS[1:4] + TYPED_COLUMNS[5:6] for column in columns)
    common = r.random() < 0.7
    names = [r.choice(column[0 if common else 1]) for column in columns]
    gaps = r.choice([0, 0, 0.2])
    rows = [
        [
            r.choice(["", "n/a"]) if at and r.random() < gaps else c[2](r)
            for at, c in enumerate(columns)
        ]
        for _ in range(r.choice([0, 1, 2, 3, 5, 30]))
    ]
    top, shape = [names], r.choice(["plain"] * 3 + ["titled"] * 3 + ["bare", "blanks", "groups"])
    if shape == "titled":
        padded = r.random() < 0.5
        top[:0] = [row + [""] * (len(names) - len(row)) * padded for row in r.choice(PREAMBLES)]
    elif shape == "bare" and typed and len(rows) > 1 and not gaps:
        top, names = [], [""] * len(names)
    elif shape == "blanks" and len(names) > 2 and rows:
        names[2:] = [""] * len(names[2:])
    elif shape == "groups" and len(names) > 3 and common and rows:
        top[:0] = [["Buyer", "", "Sale", *[""] * (len(names) - 3)]]
        names = [f"{'Buyer' if at < 2 else 'Sale'} {name}" for at, name in enumerate(names)]
    else:
        shape = "plain"
    body = [*rows]
    if r.random() < 0.15:
        body.insert(r.randint(0, len(body)), r.choice([[], [""] * len(names)]))
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=r.choice(",,;\t|"),
        quoting=r.choice([csv.QUOTE_MINIMAL] * 3 + [csv.QUOTE_ALL]),
        lineterminator=r.choice(["\n", "\r\n"] * 5 + ["\r\r\n"]),
    ).writerows([*top, *body])
    ids = [name or f"(column {at})" for at, name in enumerate(names, 1)]
    return text.getvalue(), (ids, rows), shape == "plain" and (common or bool(rows))


def outcome(path, seed):
    text, truth, ordinary = generate(seed)
    path.write_text(text, encoding="utf-8", newline="")
    try:
        (table,) = read_tables(InputFile(path, option_spelling="--{name} {value}"))
        return "right" if (table.ids, [*table.rows]) == truth else "wrong"
    except InputError as error:
        names_option = "--header" in str(error) or "--separator" in str(error)
        return "refused" if names_option and not ordinary else "wrongly refused"


def test_each_is_read_as_its_truth_or_refused(tmp_path):
    outcomes = {seed: outcome(tmp_path / "t.csv", seed) for seed in range(1000)}
    assert [seed for seed, found in outcomes.items() if found.startswith("wrong")] == []
    assert Counter(outcomes.values())["right"] > 950


@pytest.mark.parametrize("noise", ["", '"', ' "a"', "\\N", "\n", "\n \n", "\r", ",", "\0"])
def test_duckdb_reads_a_plain_file_as_we_do(tmp_path, noise):
    path, database, compared = tmp_path / "t.csv", duckdb.connect(), 0
    for seed in range(40):
        text = generate(seed)[0]
        at = random.Random(seed).choice([at + 1 for at, c in enumerate(text) if c in ",;\t|\n"])
        path.write_text(text[:at] + noise + text[at:] if seed % 4 else text, "utf-8", newline="")
        try:
            (table,) = read_tables(path)
        except InputError:
            continue
        if not (layout := table.layout) or not layout.is_plain():
            continue
        try:
            theirs = database.execute(
                "FROM read_csv(?, header=false, auto_detect=false, strict_mode=true, skip=?, "
                "sep=?, quote=?, escape=?, nullstr=?, columns=?)",
                [
                    *(str(path), layout.lines_before_data, layout.separator),
                    *(layout.quote, layout.escape, ["", layout.null]),
                    {f"c{at}": "VARCHAR" for at in range(len(table.ids))},
                ],
            ).fetchall()
        except duckdb.InvalidInputException:
            continue
        assert [[cell or "" for cell in row] for row in theirs] == [*table.rows]
        compared += 1
    assert compared >= 2
