"""One self-contained HTML page, from a template, its style sheets and its JavaScript modules."""

import json
import re
from collections.abc import Callable
from importlib.metadata import version
from urllib.parse import quote

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from askalign.text.display import counted
from askalign.writers.rows import public_name

_IMPORT = re.compile(r'^import [^;]* from "(.+)";$', re.MULTILINE)


def to_json(data: object) -> str:
    return json.dumps(data, separators=(",", ":"), allow_nan=False, default=float)


def render(page: str, *, package: str = "askalign.writers", **context: object) -> str:
    """Fill in `PAGE.html`, which runs `PAGE.js`.

    Files are looked up in the package's `assets` folder, and then among the shared ones.
    """
    loader = ChoiceLoader([PackageLoader(name, "assets") for name in (package, "askalign.writers")])
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined)
    environment.filters |= {
        "public": public_name,
        "counted": counted,
        "count": "{:,.0f}".format,
        "percent": "{:.0%}".format,
        # With no "<" left in it, nothing in the data can end its script element.
        "script": lambda data: Markup(to_json(data).replace("<", "\\u003c")),
    }
    modules = _modules(f"{page}.js", lambda name: loader.get_source(environment, name)[0])
    return environment.get_template(f"{page}.html").render(
        page=page, modules=modules, version=version("askalign"), **context
    )


def _modules(entry: str, read: Callable[[str], str]) -> dict[str, str]:
    """The entry and all that it imports, as an import map's addresses: no bundler is needed."""
    addresses, waiting = {}, [entry]
    while waiting:
        if (name := waiting.pop()) not in addresses:
            source = read(name)
            escaped = quote(source, safe=" !$&'()*+,/:;=@[]`{|}")
            addresses[name] = f"data:text/javascript;charset=utf-8,{escaped}"
            waiting += _IMPORT.findall(source)
    return addresses
