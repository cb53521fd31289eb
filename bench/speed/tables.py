"""Whether the size of a table slows the first diagnostics of a script that reads it."""

import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from bench.speed.client import Client
from bench.speed.figure import Figure
from bench.speed.tools import Tool

_SECONDS_BETWEEN_EDITS = 0.1
_NAMES = "day,shop,product,price,count,discount\n"
_ROWS = "".join(f"2024-03-{n % 28 + 1:02},shop {n % 7},item {n},{n / 4},{n % 9},{n % 3}\n" for n in range(25))
_SCRIPT = """\
import matplotlib.pyplot as plt
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split

sales = pd.read_csv("{file}")
sales["total"] = sales["price"] * sales["count"]
sales = sales.rename(columns={{"shop": "branch"}}).dropna()
totals = sales.groupby("branch")["total"].sum().reset_index()
plt.bar(totals["branch"], totals["total"])
X_train, X_test, y_train, y_test = train_test_split(sales[["price", "discount"]], sales["count"])
model = LinearRegression().fit(X_train, y_train)
print(model.score(X_test, y_test))
print(sales["shop"].unique())  # {edit}
"""


def measure_table(ours: Tool, folder: Path, edits: int, megabytes: int) -> Iterator[Figure]:
    """An answer counts only with the mistake on the last line, which takes the file's columns to find."""
    copies = {"25 rows": 1, f"{megabytes:,} MB": megabytes * 10**6 // len(_ROWS)}
    with Client(ours, folder) as client:
        for number, (size, count) in enumerate(copies.items()):
            path = folder / f"sales{number}.csv"
            with path.open("w", encoding="utf-8") as file:
                file.write(_NAMES)
                file.writelines(_ROWS for _ in range(count))
            client.open(path.stem, _SCRIPT.format(file=path.name, edit=0))
            client.model_answer()
            times = []
            for edit in range(1, edits + 1):
                time.sleep(_SECONDS_BETWEEN_EDITS)
                path.touch()  # So that its first rows are read again.
                client.change(_SCRIPT.format(file=path.name, edit=edit))
                times.append(1000 * client.diagnostics(error_line=_SCRIPT.count("\n") - 1))
                client.model_answer()
            yield Figure(f"Edit to first diagnostics beside {size}, median", median(times), "ms", at_most=100)
