"""Find a config, read it from YAML, and write it back."""

import re
from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from rogeo.errors import RogeoError, listing, one_line
from rogeo.experiment.config.schema import Config, parse_config
from rogeo.runtime.text import decode

_TEXT, _FLAG, _MERGE = (f"tag:yaml.org,2002:{name}" for name in ("str", "bool", "merge"))
# This tags an unquoted number that YAML 1.1 would read as text, such as 1e-3 or 08.
_BARE_NUMBER = "!number"


class _StrictLoader(yaml.SafeLoader):
    """A YAML loader that refuses a repeated key, keeps dates as text, and reads 010 as 10.

    In a method's settings, whatever spells a number without quotes is one, as a key too. Elsewhere
    keys are names, and the schema says which values are numbers.
    """

    def construct_document(self, node: yaml.Node) -> Any:
        self._of_methods: set[yaml.Node] = set()
        for key, section in _entries(node):
            if key.value == "methods":
                for _, settings in _entries(section):
                    self._mark(settings)
        return super().construct_document(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.tag != _MERGE:
                # A class called yes or no stays a word.
                is_word = key.tag == _FLAG and key.value.lower() not in ("true", "false")
                if is_word or key not in self._of_methods:
                    key.tag = _TEXT
                meant = self.construct_object(key)
                if meant in seen:
                    problem = f"the key {key.value!r} is repeated"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(meant)
        return super().construct_mapping(node, deep)

    def construct_whole_number(self, node: yaml.ScalarNode) -> int:
        is_decimal = node.value.lstrip("+-").isdigit()
        return int(node.value) if is_decimal else self.construct_yaml_int(node)

    def construct_bare_number(self, node: yaml.ScalarNode) -> int | float | str:
        if node not in self._of_methods:
            return node.value
        return int(node.value) if node.value.lstrip("+-").isdigit() else float(node.value)

    def _mark(self, node: yaml.Node) -> None:
        if node not in self._of_methods:  # A YAML alias may even hold itself.
            self._of_methods.add(node)
            items = node.value if isinstance(node, yaml.SequenceNode) else chain(*_entries(node))
            for item in items:
                self._mark(item)


def _entries(node: yaml.Node) -> list[tuple[yaml.Node, yaml.Node]]:
    return node.value if isinstance(node, yaml.MappingNode) else []


class _Dumper(yaml.SafeDumper):
    """A YAML dumper that knows the loader's numbers, and so quotes any text that spells one."""


for _side in (_StrictLoader, _Dumper):
    _side.add_implicit_resolver(
        _BARE_NUMBER, re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"), list("+-.0123456789")
    )
_StrictLoader.add_constructor(_BARE_NUMBER, _StrictLoader.construct_bare_number)
_StrictLoader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
_StrictLoader.add_constructor("tag:yaml.org,2002:int", _StrictLoader.construct_whole_number)


def as_yaml(config: Config) -> str:
    """The resolved config, as text that `load_config` reads back the same."""
    return yaml.dump(
        config.resolved(),
        Dumper=_Dumper,
        sort_keys=False,
        default_flow_style=None,
        allow_unicode=True,
        width=100,
    )


def shipped_configs() -> dict[str, Path]:
    package = Path(__file__).parents[2]
    # A wheel holds the configs inside the package, and a checkout beside it.
    folder = package / "configs" if (package / "configs").is_dir() else package.parent / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def find_config(name: str) -> Path:
    if Path(name).is_file():
        return Path(name)
    shipped = shipped_configs()
    path = shipped.get(name.removeprefix("configs/").removesuffix(".yaml"))
    if path:
        return path
    raise RogeoError(f"no config {name!r}; give a YAML file or one of {listing(shipped)}")


def load_config(path: Path) -> Config:
    text = decode(path.read_bytes(), str(path))
    try:
        given = yaml.load(text, _StrictLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise RogeoError(f"{path}{line}: {error.problem}; correct the YAML") from error
    except yaml.YAMLError as error:
        raise RogeoError(f"{path} is not YAML: {one_line(error)}") from error
    if given is None:
        raise RogeoError(f"{path} is empty; a config needs datasets and methods")
    return parse_config(given, str(path))
