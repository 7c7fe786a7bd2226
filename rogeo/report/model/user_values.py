"""How an explanation writes a user's values, and names a training row."""

from rogeo.trained.explanation.user_values import TrainingRow


def shown(value: float | str | None) -> str:
    if value is None:
        return "(missing)"
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


def row_name(row: TrainingRow) -> str:
    """A row is numbered as `--row` counts. An older model file has only its line."""
    where = f"line {row.number}" if row.position is None else f"row {row.position}"
    return f"training {where} ({row.label})"
