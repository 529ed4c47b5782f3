"""DataFrames that keep their columns, and UTC times, even when they have no rows."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

_TIMES = ["timestamp", "started"]


def table(rows: Sequence[Mapping[str, Any]], columns: Sequence[str]) -> pd.DataFrame:
    frame = pd.DataFrame(list(rows), columns=list(columns))
    for column in frame.columns.intersection(_TIMES):
        frame[column] = pd.to_datetime(frame[column], utc=True)
    return frame
