"""Find a config and read it from YAML."""

from pathlib import Path
from typing import Any

import yaml

from rogeo.errors import RogeoError, listing, one_line
from rogeo.experiment.config.schema import Config, parse_config
from rogeo.runtime.text import decode


class _StrictLoader(yaml.SafeLoader):
    """A YAML loader that refuses a repeated key, keeps dates as text, and reads 010 as 10."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode) and key.tag != "tag:yaml.org,2002:merge":
                if key.value in seen:
                    problem = f"the key {key.value!r} is repeated"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
                key.tag = "tag:yaml.org,2002:str"
        return super().construct_mapping(node, deep)

    def construct_whole_number(self, node: yaml.ScalarNode) -> int:
        return int(node.value) if node.value.isdigit() else self.construct_yaml_int(node)


_StrictLoader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
_StrictLoader.add_constructor("tag:yaml.org,2002:int", _StrictLoader.construct_whole_number)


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
