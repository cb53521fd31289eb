"""PyMETA's error taxonomy, at its three levels: 14 labels, three categories, and error or not."""

from enum import StrEnum


class Category(StrEnum):
    """The three-class level."""

    NO_ERROR = "NoError"
    LOGIC_ERROR = "LogicError"
    EXPLICIT_ERROR = "ExplicitError"


class Label(StrEnum):
    """The 14-class level, in PyMETA's order."""

    NO_ERROR = "NoError"
    LOGIC_ERROR = "LogicError"
    SYNTAX_ERROR = "SyntaxError"
    NAME_ERROR = "NameError"
    TYPE_ERROR = "TypeError"
    INDENTATION_ERROR = "IndentationError"
    UNBOUND_LOCAL_ERROR = "UnboundLocalError"
    KEY_ERROR = "KeyError"
    INDEX_ERROR = "IndexError"
    EOF_ERROR = "EOFError"
    RECURSION_ERROR = "RecursionError"
    VALUE_ERROR = "ValueError"
    TAB_ERROR = "TabError"
    OTHER_ERROR = "OtherError"

    @classmethod
    def of_exception(cls, name: str) -> "Label":
        """Return the label for an exception's class name. As in PyMETA, subclasses are OtherError."""
        label = next((label for label in cls if label.value == name), cls.OTHER_ERROR)
        return label if label.category is Category.EXPLICIT_ERROR else cls.OTHER_ERROR

    @property
    def category(self) -> Category:
        if self is Label.NO_ERROR:
            return Category.NO_ERROR
        return Category.LOGIC_ERROR if self is Label.LOGIC_ERROR else Category.EXPLICIT_ERROR

    @property
    def is_error(self) -> bool:
        """Whether the label is an error at all: the taxonomy's binary level."""
        return self is not Label.NO_ERROR

    @property
    def is_compile_error(self) -> bool:
        return self in (Label.SYNTAX_ERROR, Label.INDENTATION_ERROR, Label.TAB_ERROR)
