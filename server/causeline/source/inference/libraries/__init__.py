"""The part of inference that knows pandas, NumPy, scikit-learn and Matplotlib. See docs/data-science.md.

The walk hands an operation to `operations.Libraries` when an operand has `Value.data`, one of the classes in
`data`. An operation that would crash raises a `Fault`, which becomes its visit's error. Nothing here imports
a library, and only `data` is loaded for a program that uses none.
"""

DATA_LIBRARIES = frozenset({"pandas", "numpy", "sklearn", "scipy", "matplotlib", "mpl_toolkits", "seaborn"})
