"""The options with which a file was read, as suspects."""

import ast
from collections.abc import Iterator

from causeline.cause.data.edits import Repair, replacing, with_options

_RESHAPING = (
    *("index_col", "header", "names", "sep", "delimiter", "skiprows", "nrows", "skip_header", "comment"),
    *("dtype", "converters", "na_values", "na_filter", "keep_default_na", "thousands", "decimal"),
    "parse_dates",
)


def option_repairs(call: ast.Call) -> Iterator[tuple[ast.keyword, Repair]]:
    """Each option that changes what is read, with the repair that takes it back."""
    for setting in call.keywords:
        if setting.arg in _RESHAPING:
            yield setting, replacing(call, with_options(call, [setting.arg]))
        elif setting.arg == "skipinitialspace" and getattr(setting.value, "value", None) is False:
            yield setting, replacing(setting.value, ast.Constant(True))
