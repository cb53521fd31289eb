"""Names that a student may have seen in a manual or a forum, and that their own Python doesn't have yet."""

from causeline.core import Fact
from causeline.source.python import Python

RULE = "newer-name"

# This only chooses the words. Whether a name exists is always asked of the student's Python.
# 3.15's `sentinel` is left out, as a beginner means a variable of their own by it.
_ADDED_IN = {
    (3, 10): """aiter anext dataclasses.KW_ONLY int.bit_count itertools.pairwise statistics.correlation
        statistics.covariance statistics.linear_regression typing.ParamSpec typing.TypeAlias
        typing.TypeGuard""",
    (3, 11): """BaseExceptionGroup ExceptionGroup datetime.UTC enum.StrEnum enum.verify math.cbrt math.exp2
        operator.call re.NOFLAG typing.LiteralString typing.Never typing.NotRequired typing.Required
        typing.Self typing.Unpack typing.assert_never typing.assert_type typing.reveal_type""",
    (3, 12): """calendar.Day calendar.Month int.is_integer itertools.batched math.sumprod
        random.binomialvariate typing.override""",
    (3, 13): """copy.replace math.fma queue.ShutDown re.PatternError statistics.kde typing.ReadOnly
        typing.TypeIs""",
    (3, 14): """float.from_number functools.Placeholder heapq.heapify_max heapq.heappop_max heapq.heappush_max
        heapq.heappushpop_max heapq.heapreplace_max operator.is_none operator.is_not_none""",
    (3, 15): "frozendict math.fmax math.fmin math.isnormal math.signbit re.prefixmatch",
}
FIRST_VERSIONS = {name: version for version, names in _ADDED_IN.items() for name in names.split()}


def facts_if_newer(full_name: str, python: Python) -> dict[str, Fact] | None:
    """Return the message's facts if a name such as `math.cbrt` came after that version of Python."""
    needed = FIRST_VERSIONS.get(full_name)
    if not needed or needed <= python.version:
        return None
    return {"newer": full_name, "needed": "{}.{}".format(*needed), "version": "{}.{}".format(*python.version)}
