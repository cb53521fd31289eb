"""The figures and axes that Matplotlib makes, and the columns that seaborn is asked to draw."""

from causeline.source.inference.libraries import arrays, columns
from causeline.source.inference.libraries.arguments import Call, NotUnderstoodError, whole_number
from causeline.source.inference.libraries.data import OPAQUE, Items, Length, Thing, table_of
from causeline.source.inference.libraries.knowledge import listed
from causeline.source.inference.values import Detail, Value

AXES = "matplotlib.axes.Axes()"
FIGURE = "matplotlib.figure.Figure()"
_PROJECTIONS = {
    None: AXES,
    "3d": "mpl_toolkits.mplot3d.Axes3D()",
    "polar": "matplotlib.projections.PolarAxes()",
}


def result(call: Call, path: str) -> Detail | None:
    owner, _, name = path.rpartition(".")
    if "FigureClass" in call.keywords or owner not in ("matplotlib.pyplot", FIGURE):
        raise NotUnderstoodError
    if name == "figure":
        return Thing(FIGURE)
    if name in ("add_subplot", "add_axes", "subplot", "axes"):
        call.allow_only(3, "projection")
        if not all(value.kind in (int, list, tuple) for value in call.values):
            raise NotUnderstoodError
        return Thing(_PROJECTIONS.get(str(wanted) if (wanted := call.option("projection")) else None, ""))
    if name != "subplots" or len(call.values) > 2:
        raise NotUnderstoodError
    one = OPAQUE if "subplot_kw" in call.keywords else Value(data=Thing(AXES))
    counts = [whole_number(given) if (given := call.get(each)) else 1 for each in ("nrows:0", "ncols:1")]
    is_squeezed = call.option("squeeze", True)
    shape = tuple(Length(count) for count in counts if count != 1 or not is_squeezed)
    axes = OPAQUE if None in counts else one
    if shape and None not in counts:
        grid = arrays.array(call.node, shape)
        grid.element, axes = one, Value(data=grid)
    return axes.data if owner == FIGURE else Items([Value(data=Thing(FIGURE)), axes])


def check_seaborn(call: Call, name: str) -> None:
    is_interpreting = name in listed("seaborn", "interpreting")
    if (table := table_of(call.get("data:0"))) and (is_interpreting or name in listed("seaborn", "indexing")):
        names = (value.constant for each in ("x", "y", "hue") if (value := call.get(each)))
        wanted = (each for each in names if isinstance(each, str) and each != "index")
        columns.require(
            table, wanted, or_index=True, exception="ValueError" if is_interpreting else "KeyError"
        )
