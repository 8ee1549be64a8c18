"""Which engine a script was written for, and how that engine spells its tokens."""

import re
from functools import lru_cache

# A script shows its dialect in its first tables, so a long one need not be searched to its end.
_CHARACTERS_SEARCHED = 50_000
# The dialect with the most kinds of sign wins, and in a tie the first. The names are sqlglot's.
_SIGNS = {
    "snowflake": r"\btimestamp_[nl]tz\b \(16777216\) \btransient\stable\b \bautoincrement\sstart\b"
    r" \bor\sreplace\stable\s[\w.]+\s?\( \buse\s(schema|warehouse)\b \bnumber\(38,0\)",
    "bigquery": r"\bint64\b \bfloat64\b \bbignumeric\b \b(struct|array)< \boptions\s?\(\s?descr"
    r" `[\w-]+\.[\w.]+` \bnot\senforced\b",
    "sqlite": r"\bautoincrement\b \bpragma\s\w \bwithout\srowid\b \bsqlite_sequence\b",
    "oracle": r"varchar2\b \bpctfree\b \bnull\senable\b \bsysdate\b \bnumber\([\d*] \bn?clob\b",
    "tsql": r"^go;?$ \[dbo\]|\bdbo\. \bidentity\s?\(\d \b(non)?clustered\s?\( \(max\)"
    r" \buniqueidentifier\b \bdatetime2\b \bgetdate\(\) \bsp_(rename|addextendedproperty)\b",
    "postgres": r"::\w [\w\"]\s(big|small)?serial\b \b(jsonb|bytea|timestamptz)\b \bsearch_path\b"
    r" \bowner\sto\b \bas\senum\b \bcharacter\svarying\b \btable\sonly\b \bpartition\sof\b",
    "mysql": r"` \bauto_increment\b \bengine\s?= \bcomment\s?=?\s?' \bunsigned\b ^delimiter\s\W"
    r" \b(tiny|medium|long)text\b \w\senum\s?\((?<!as\senum\s\()(?<!as\senum\()",
}
_PROSE = re.compile(r"--.*|/\*(?s:.*?)(?:\*/|\Z)|'[^'\n]*'")
_ORACLE_STRING = r"[qQ]'(?s:\[.*?\]|\{.*?\}|\(.*?\)|<.*?>|(?P<mark>[!\#|~]).*?(?P=mark))'"
# What an installer or a migration tool fills in, such as `${schema}` or `%PREFIX%`.
_PLACEHOLDER = r"\{\{[^{}\n]*+\}\}|\{[\w$.:]++\}|%\w++%|\$\(\w++\)"

BACKSLASH_DIALECTS = ("mysql", "bigquery", "snowflake")


def detect_dialect(script: str) -> str:
    """The dialect that `script` shows signs of, or "" if it could be any.

    >>> detect_dialect("CREATE TABLE t (id bigserial)"), detect_dialect("CREATE TABLE t (a int)")
    ('postgres', '')
    """
    code = _PROSE.sub(lambda found: "'" * found[0].endswith("'"), script[:_CHARACTERS_SEARCHED])
    code = re.sub(r"\s+", lambda found: "\n" if "\n" in found[0] else " ", code.lower())
    counts = {
        dialect: sum(bool(re.search(sign, code, re.MULTILINE)) for sign in signs.split())
        for dialect, signs in _SIGNS.items()
    }
    return max(counts, key=counts.__getitem__) if any(counts.values()) else ""


def batch_end(dialect: str) -> str:
    """A pattern for the line on which the dialect's client sends what has been typed so far."""
    return {"tsql": r"go(?:\ \d+)?;?", "oracle": "/", "": "/"}.get(dialect, "(?!)")


@lru_cache
def token_pattern(dialect: str, *, backslashes: bool, delimiter: str) -> re.Pattern[str]:
    """A pattern for the next token and the space before it. Each kind is a named group.

    Args:
        dialect: A name from `detect_dialect`.
        backslashes: Whether a backslash in a string escapes the next character.
        delimiter: What MySQL's `DELIMITER` command has chosen to end a statement, if anything.
    """
    escaped = r"'(?:[^'\\]++|\\[\s\S]|'')*+'"
    # No dialect lets a word touch the end of a string, so `it\'s` always holds an escape.
    strings = [escaped if backslashes else r"'(?:[^'\\]++|\\'(?=\w)|\\|'')*+'"]
    names = [r'"(?:[^"]++|"")*+"', r"`(?:[^`]++|``)*+`"]
    comments = [r"--.*", r"/\*[\s\S]*?\*/", r"(?<![^\n])\#(?!\w).*"]
    if dialect in ("mysql", "bigquery"):
        names[0] = escaped.replace("'", '"')
        comments.append(r"\#.*")
    if not delimiter:
        strings.append(r"\$(?P<tag>(?:[^\W\d]\w*)?)\$[\s\S]*?\$(?P=tag)\$")
    if dialect == "bigquery":
        strings.insert(0, r"'''[\s\S]*?'''" + r'|"""[\s\S]*?"""')
    if dialect == "snowflake":
        comments.append(r"//.*")
    if dialect in ("postgres", "tsql"):
        # These nest. The bound keeps one that never ends from being followed through the script.
        inner = r"/\*(?:[^*]++|\*(?!/))*+\*/"
        comments.insert(0, rf"/\*(?:[^*/]++|{inner}|\*(?!/)|/(?!\*)){{0,1000}}+\*/")
    if dialect in ("tsql", "sqlite"):
        names.append(r"\[(?:[^\[\]\n]++|\]\])++\]")
    else:  # Square brackets also hold the items of an array.
        names.append(r"(?<![\w\])])\[[^\W\d][^\[\]\n]*+\]")
    custom = re.escape(delimiter) or "(?!)"
    kinds = {
        "batch_end": rf"{custom}|(?<![^\s;])(?i:{batch_end(dialect)})(?=[ \t]*+(?:--.*)?$)",
        "comment": "|".join(comments),
        "string": rf"[eE]{escaped}|{_ORACLE_STRING}"
        rf"|(?:[nN]|_[a-z0-9]+(?='))?(?:{'|'.join(strings)})",
        "quoted": "|".join(names),
        "unclosed": r"""['"`]|/\*|\$(?:[^\W\d]\w*)?\$|[eEqQ]'""",
        "open": r"[(\[]|(?i:array|struct|map|range)<(?=[^\W\d]|[`\n])|(?:ARRAY|STRUCT)\ ?<",
        "number": r"\d++(?:\.\d++)?+(?!\w)",
        "word": rf"(?:{_PLACEHOLDER}|(?!{custom})[$\#@]|\w++)++",
        "command": r"(?<![^\n])\\.*",
        "sign": r"::|\S",
    }
    tokens = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in kinds.items())
    return re.compile(rf"\s*+(?:{tokens})", re.MULTILINE)
