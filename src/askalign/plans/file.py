"""Reading a plan's YAML file, and the plain data that such a file holds."""

import os
import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import yaml

from askalign.errors import InputError
from askalign.plans.plan import UNDECIDED, Fill, Join, Plan, Step
from askalign.plans.tables import hint
from askalign.readers.files import reading
from askalign.readers.yaml_text import load_yaml

VERSION = "1"
ENDINGS = (".yaml", ".yml")
_FLAGS = {"true": True, "yes": True, "false": False, "no": False}
_STEP_KEYS = ("into", "from", "join", "where", "distinct", "open", "columns")
_EXPRESSION_KEYS = ("from", "constant", "answer")
_FILL_KEYS = (*_EXPRESSION_KEYS, "values", "open", "choices", "lookup", "references", "proposed_by")


def is_plan(path: str | os.PathLike[str]) -> bool:
    return os.fspath(path).lower().endswith(ENDINGS)


def plan_text(path: Path) -> str:
    with reading(path):
        try:
            return path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            raise InputError(f"{path}: is not UTF-8; save it as that") from error


def read_plan(path: str | os.PathLike[str]) -> Plan:
    """The plan in a YAML file. Raises InputError for anything in it that is not understood.

    Args:
        path: A file that `-o plan.yaml` wrote, or one written by hand in that format.
    """
    return parse_plan(plan_text(Path(path)), os.fspath(path))


def parse_plan(text: str, name: str) -> Plan:
    try:
        whole = load_yaml(name, text)
    except InputError as error:
        advice = "An expression that begins with a quote, or holds `: `, goes on a line under `|`."
        raise InputError(f"{error}\n{advice}") from error
    if "tables" not in whole or "version" not in whole:
        raise InputError(f"{name}: is not a plan, which has `version` and `tables`")
    if whole["version"] != VERSION:
        raise InputError(f"{name}: is a plan of version {whole['version']}; upgrade askalign")
    _refuse_repeats(text, name)
    tables = _mapping(_mapping(whole, name, ("version", "tables"))["tables"], f"{name}: tables")
    return Plan({key: _step(key, data, f"{name}: {key}") for key, data in tables.items()}, name)


def _refuse_repeats(text: str, name: str) -> None:
    """YAML lets the last of two equal keys win, which would lose an edit unnoticed."""
    pending = [yaml.compose(text, yaml.CBaseLoader)]
    while pending:
        node, seen = pending.pop(), set()
        for key, value in node.value if isinstance(node, yaml.MappingNode) else ():
            if key.value in seen:
                line = key.start_mark.line + 1
                raise InputError(f"{name}: line {line}: {key.value!r} is there twice; keep one")
            seen.add(key.value)
            pending.append(value)


def _mapping(data: object, where: str, keys: Collection[str] = ()) -> dict[str, Any]:
    if data in ("", None):
        return {}
    if not isinstance(data, dict):
        raise InputError(f"{where}: expected lines of `name: value`")
    for key in data:
        if not isinstance(key, str):
            raise InputError(f"{where}: put a name such as null or ~ in quotes")
        if keys and key not in keys:
            raise InputError(f"{where}: {key!r} is none of {', '.join(keys)}{hint(key, keys)}")
    return data


def _text(data: Mapping[str, Any], key: str, where: str) -> str:
    if not isinstance(value := data.get(key, ""), str | None):
        raise InputError(f"{where}: {key!r} takes one text, not a list or a mapping")
    return "NULL" if value is None else value.removesuffix("\n")


def _flag(data: Mapping[str, Any], key: str, where: str) -> bool:
    if (flag := _FLAGS.get((_text(data, key, where) or "false").lower())) is None:
        raise InputError(f"{where}: {key!r} is true or false")
    return flag


def _step(name: str, given: object, where: str) -> Step:
    data = _mapping(given, where, _STEP_KEYS)
    columns = _mapping(data.get("columns"), f"{where}: columns")
    joins = _mapping(data.get("join"), f"{where}: join")
    return Step(
        into=_text(data, "into", where) or name,
        source=_text(data, "from", where),
        columns={
            column: _fill(entry, f"{where}.{column}") for column, entry in columns.items() if entry
        },
        joins={alias: _join(alias, entry, f"{where}: {alias}") for alias, entry in joins.items()},
        where=_text(data, "where", where),
        distinct=_flag(data, "distinct", where),
        question=_text(data, "open", where),
    )


def _join(alias: str, given: object, where: str) -> Join:
    if isinstance(given, str):
        return Join(alias, given)
    data = _mapping(given, where, ("table", "on", "optional"))
    table = _text(data, "table", where) or alias
    return Join(table, _text(data, "on", where), _flag(data, "optional", where))


def _fill(given: object, where: str) -> Fill:
    data = _mapping({"from": given} if isinstance(given, str) else given, where, _FILL_KEYS)
    # Tools that rewrite YAML turn a blank into null, which must not pass for an answer.
    stated = [key for key in _EXPRESSION_KEYS if data.get(key)]
    if len(stated) > 1 or not (stated or data.get("open")):
        raise InputError(f"{where}: needs just one of {', '.join(_EXPRESSION_KEYS)}")
    sql = _text(data, stated[0], where) if stated else ""
    choices = _mapping(data.get("choices"), f"{where}: choices")
    values = _mapping(data.get("values"), f"{where}: values")
    return Fill(
        sql="'{}'".format(sql.replace("'", "''")) if stated == ["constant"] else sql,
        values={
            value.strip(): None if partner is None else _text(values, value, where) or UNDECIDED
            for value, partner in values.items()
        }
        if "values" in data
        else None,
        question=_text(data, "open", where),
        choices={choice: _text(choices, choice, where) for choice in choices},
        lookup=_text(data, "lookup", where),
        references=_text(data, "references", where),
        proposed_by=_text(data, "proposed_by", where),
    )


def plan_data(plan: Plan) -> dict[str, Any]:
    """What the plan's file holds."""
    return {
        "version": VERSION,
        "tables": {name: step_data(name, step) for name, step in plan.steps.items()},
    }


def step_data(name: str, step: Step) -> dict[str, Any]:
    data = {
        "into": step.into if step.into != name else "",
        "from": step.source,
        "join": {alias: _join_data(alias, join) for alias, join in step.joins.items()},
        "where": step.where,
        "distinct": "true" * step.distinct,
        "open": step.question,
    }
    columns = {column: fill_data(fill) for column, fill in step.columns.items()}
    return {key: value for key, value in data.items() if value} | {"columns": columns}


def _join_data(alias: str, join: Join) -> str | dict[str, str]:
    if join == Join(alias, join.on):
        return join.on
    return {"table": join.table, "on": join.on} | ({"optional": "true"} if join.optional else {})


def fill_data(fill: Fill) -> str | dict[str, Any]:
    data: dict[str, Any] = {"from": fill.sql}
    if fill.question:
        choices = {"choices": dict(fill.choices)} if fill.choices else {}
        data = {"open": fill.question, **choices, "answer": fill.sql}
    elif found := re.fullmatch(r"'((?:[^']|'')+)'", fill.sql):
        data = {"constant": found[1].replace("''", "'")}
    more = {"lookup": fill.lookup, "references": fill.references, "proposed_by": fill.proposed_by}
    data |= {key: value for key, value in more.items() if value}
    if fill.values is not None:
        data["values"] = dict(fill.values)
    return fill.sql if list(data) == ["from"] else data
