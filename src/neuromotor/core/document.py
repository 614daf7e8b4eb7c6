"""YAML files that remember where each value came from, so that errors can point there."""

import io
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.scalarbool import ScalarBoolean

from neuromotor.core.errors import ConfigError, suggest
from neuromotor.core.files import MIB, read_bytes

MAX_BYTES = 1 * MIB
MAX_VALUES = 200_000
MAX_DEPTH = 40

Key = tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)


def dump_yaml(data: Any) -> str:
    """Write plain data as YAML, keeping the order of keys and short lists on one line."""
    yaml = YAML(typ="safe", pure=True)
    yaml.default_flow_style = None
    yaml.width = 100
    yaml.representer.sort_base_mapping_type_on_output = False
    yaml.representer.ignore_aliases = lambda _: True
    text = io.StringIO()
    yaml.dump(data, text)
    return text.getvalue()


def _parse(content: bytes | str, source: str) -> Any:
    try:
        return YAML().load(content)
    except MarkedYAMLError as error:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        problem = " ".join(filter(None, (error.context, error.problem)))
        hint = " Indent with spaces, not tabs." if "'\\t'" in problem else ""
        raise ConfigError(f"{source}{line}: not valid YAML: {problem}.{hint}") from None
    except (YAMLError, ValueError) as error:
        problem = str(error).splitlines()[0]
        raise ConfigError(f"{source}: not valid YAML in UTF-8: {problem}.") from None
    except RecursionError:
        raise ConfigError(f"{source}: nested deeper than {MAX_DEPTH} levels.") from None


def parse_value(text: str, source: str) -> Any:
    """Read one value typed on a command line, as YAML would."""
    return Document(Path(source), {"value": _parse(text, source)}).data["value"]


class Document:
    """A YAML mapping as plain data, with the line or the option behind each value."""

    def __init__(self, path: Path, tree: Any) -> None:
        if not isinstance(tree, dict):
            raise ConfigError(f"{path}: expected lines of the form 'key: value'.")
        self.path = path
        self._lines: dict[Key, int] = {}
        self._options: dict[Key, str] = {}
        self._values = 0
        self.data: dict[str, Any] = self._plain(tree, ())

    @classmethod
    def read(cls, path: Path) -> "Document":
        """Read a YAML 1.2 file."""
        return cls(path, _parse(read_bytes(path, MAX_BYTES), str(path)))

    def _plain(self, node: Any, key: Key) -> Any:
        self._values += 1
        if self._values > MAX_VALUES or len(key) > MAX_DEPTH:
            raise ConfigError(
                f"{self.path}: over the limit of {MAX_VALUES} values or {MAX_DEPTH} levels."
            )
        for child, position in (getattr(getattr(node, "lc", None), "data", None) or {}).items():
            self._lines[(*key, child)] = position[0] + 1
        if isinstance(node, dict):
            return {str(name): self._plain(value, (*key, name)) for name, value in node.items()}
        if isinstance(node, list):
            return [self._plain(value, (*key, index)) for index, value in enumerate(node)]
        if isinstance(node, bool | ScalarBoolean):
            return bool(node)
        return next((kind(node) for kind in (int, float, str) if isinstance(node, kind)), node)

    def override(self, key: Key, value: Any, option: str) -> None:
        """Replace a value. Errors about it will name `option` in place of a line."""
        node: Any = self.data
        for depth, part in enumerate(key):
            if isinstance(node, list) and str(part).isdecimal() and int(part) < len(node):
                part = int(part)
                key = (*key[:depth], part, *key[depth + 1 :])
            elif not isinstance(node, dict):
                raise ConfigError(f"{option}: '{_dotted(key[:depth])}' has no entry '{part}'.")
            elif node.get(part) is None:
                node[part] = {}
                self._options[key[: depth + 1]] = option
            if depth == len(key) - 1:
                node[part] = value
            node = node[part]
        self._options[key] = option

    def is_overridden(self, key: Key) -> bool:
        """Tell whether a value came from an option, not from the file."""
        return any(key[:depth] in self._options for depth in range(len(key) + 1))

    def place(self, key: Key) -> str:
        """Return 'file:line: a.b[2]', or the option that set the value."""
        for depth in range(len(key), 0, -1):
            if option := self._options.get(key[:depth]):
                return f"{self.path} ({option}): {_dotted(key)}"
            if (line := self._lines.get(key[:depth])) and not self.is_overridden(key):
                return f"{self.path}:{line}: {_dotted(key)}"
        return f"{self.path}: {_dotted(key)}" if key else str(self.path)

    def at(self, *key: str | int) -> AbstractContextManager[None]:
        """Put the place of `key` before any error that the block raises about its value."""
        return checked(lambda inner: self.place((*key, *inner)))

    def validate(self, model: type[Model], version: int) -> Model:
        """Check the whole document against a model whose newest format is `version`."""
        found = self.data.get("format")
        if isinstance(found, int) and found > version:
            raise ConfigError(
                f"{self.place(('format',))}: format {found} needs a newer neuromotor; "
                f"this one reads up to {version}."
            )
        with self.at():
            return model.model_validate(self.data)


@contextmanager
def checked(place: Callable[[Key], str]) -> Iterator[None]:
    """Turn the block's errors into one message, which starts with the place of the wrong key."""
    try:
        yield
    except ConfigError as error:
        raise ConfigError(f"{place(())}: {error}") from None
    except ValidationError as error:
        key, problem = _reword(error.errors()[0])
        raise ConfigError(f"{place(key)}: {problem}") from None


def _dotted(key: Key) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in key).lstrip(".")


def _reword(error: ErrorDetails) -> tuple[Key, str]:
    key, kind, value = error["loc"], error["type"], error["input"]
    context: Mapping[str, Any] = error.get("ctx", {})
    if kind == "at_key":
        return (*key, context["key"]), context["problem"]
    if kind == "value_error":
        return key, str(context["error"])
    if kind == "missing":
        return key, "this value is missing. Add it."
    if kind == "literal_error":
        choices = context["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        if key[-1] == "[key]":
            return key[:-1], f"unknown key. {suggest(value, choices)}"
        if value in choices:
            return key, f"write {value} without quotes."
        return key, f"{value!r} is not allowed. {suggest(value, choices)}"
    if value is None:
        return key, "this has no value. Give it one, or remove the key."
    if kind in ("model_type", "dict_type"):
        return key, f"expected 'key: value' entries, not {value!r:.60}."
    if kind in ("tuple_type", "list_type"):
        return key, f"expected a list such as [a, b], not {value!r:.60}."
    hint = " Write decimals with a point." if kind == "float_parsing" and "," in value else ""
    wanted = error["msg"].replace("Input", "it").replace("Tuple", "it").replace("String", "it")
    return key, f"{value!r:.60} is not allowed: {wanted.replace(' after validation', '')}.{hint}"
