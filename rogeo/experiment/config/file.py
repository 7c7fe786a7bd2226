"""Find a config, read it from YAML, and write it back."""

import re
from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from rogeo.errors import RogeoError, listing, one_line
from rogeo.experiment.config.schema import Config, parse_config
from rogeo.runtime.text import decode

_TAG = "tag:yaml.org,2002:"
_TEXT, _MERGE = f"{_TAG}str", f"{_TAG}merge"
# YAML 1.1 reads some of these as text, such as 1e-3 and 08.
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_WHOLE = re.compile(r"[+-]?\d+")


class _StrictLoader(yaml.SafeLoader):
    """A YAML loader that refuses a repeated key, keeps dates as text, and reads 010 as 10.

    Keys are names, and so are text. Only in a method's settings do numbers count as keys too, and
    there every number counts as one unless it is quoted.
    """

    def construct_document(self, node: yaml.Node) -> Any:
        self._of_methods: set[yaml.Node] = set()
        for key, section in _entries(node):
            for _, settings in _entries(section) if key.value == "methods" else []:
                self._mark_numbers(settings)
        return super().construct_document(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.tag != _MERGE:
                # A class called yes or no stays a word.
                is_value = _NUMBER.fullmatch(key.value) or key.value in ("true", "false", "null")
                if not (is_value and key in self._of_methods):
                    key.tag = _TEXT
                if (meant := self.construct_object(key)) in seen:
                    problem = f"the key {key.value!r} is repeated"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(meant)
        return super().construct_mapping(node, deep)

    def construct_whole_number(self, node: yaml.ScalarNode) -> int:
        return int(node.value) if _WHOLE.fullmatch(node.value) else self.construct_yaml_int(node)

    def _mark_numbers(self, node: yaml.Node) -> None:
        if node in self._of_methods:  # an alias, which may even hold itself
            return
        self._of_methods.add(node)
        if isinstance(node, yaml.ScalarNode):
            if node.style is None and _NUMBER.fullmatch(node.value):
                node.tag = _TAG + ("int" if _WHOLE.fullmatch(node.value) else "float")
        else:
            for child in chain(*node.value) if isinstance(node, yaml.MappingNode) else node.value:
                self._mark_numbers(child)


def _entries(node: yaml.Node) -> list[tuple[yaml.Node, yaml.Node]]:
    return node.value if isinstance(node, yaml.MappingNode) else []


class _Dumper(yaml.SafeDumper):
    """A YAML dumper that quotes any text which the loader would read as a number."""

    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar(_TEXT, text, "'" if _NUMBER.fullmatch(text) else None)


_StrictLoader.add_constructor(f"{_TAG}timestamp", lambda _, node: node.value)
_StrictLoader.add_constructor(f"{_TAG}int", _StrictLoader.construct_whole_number)
_Dumper.add_representer(str, _Dumper.represent_text)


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
    # A wheel holds them inside the package, and a checkout beside it.
    folder = package / "configs" if (package / "configs").is_dir() else package.parent / "configs"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def find_config(name: str) -> Path:
    if Path(name).is_file():
        return Path(name)
    shipped = shipped_configs()
    if path := shipped.get(name.removeprefix("configs/").removesuffix(".yaml")):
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
