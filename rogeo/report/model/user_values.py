"""How an explanation writes a user's values, and names a training row."""

from rogeo.trained.explanation.user_values import TrainingRow


def shown(value: float | str | None) -> str:
    if value is None:
        return "(missing)"
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


def row_name(row: TrainingRow) -> str:
    """Name a training row as `--row` counts, or by its line where the file has no more."""
    where = f"line {row.number}" if row.position is None else f"row {row.position}"
    return f"training {where} ({row.label})"
