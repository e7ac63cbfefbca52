"""How results show in a notebook."""

from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

ROWS = 10


def html(summary: str, table: "pd.DataFrame") -> str:
    """The summary as the terminal gives it, and under it the first and last rows of the table."""
    rows = "" if table.empty else table.to_html(max_rows=ROWS, show_dimensions=True, na_rep="")
    return f'<pre style="white-space: pre-wrap">{escape(summary)}</pre>{rows}'
