"""The engine's columns as pandas frames. pandas is imported only when one is asked for, since that takes a while."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd


def frame(columns: Mapping[str, Any]) -> "pd.DataFrame":
    """A pair is places among names. A list has a value for each row, or None where a species lacks the field."""
    import pandas as pd

    def column(values: Any) -> Any:
        if isinstance(values, tuple):
            return pd.Categorical.from_codes(*values)
        if not isinstance(values, list):
            return values
        kinds = {type(value) for value in values} - {type(None)}
        if kinds <= {int, float} and kinds != {int}:
            return pd.Series(values, dtype=float)
        if kinds & {list, dict}:
            return pd.Series([tuple(value) if isinstance(value, list) else value for value in values], dtype=object)
        return pd.array(values) if None in values else pd.Series(values)

    return pd.DataFrame({name: column(values) for name, values in columns.items()})
