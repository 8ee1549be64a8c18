"""Optional dependencies, which are imported lazily and so must be checked for before use."""

from importlib.util import find_spec

from askalign.errors import AskalignError, InputError


def require(
    module: str, *, extra: str, purpose: str, error: type[AskalignError] = InputError
) -> None:
    """Raise `error`, naming the extra to install, unless `module` can be imported."""
    if find_spec(module) is None:
        raise error(f"{purpose} needs {module}: install askalign[{extra}]")
