"""`Shape`: what a program expects of one piece of input, as far as its code shows."""

from dataclasses import dataclass, field
from enum import Enum, auto

Literal = str | int | float


class Use(Enum):
    """Something that the program does with a piece of input."""

    WHOLE_NUMBER = auto()
    """It is passed to `int`."""
    DECIMAL_NUMBER = auto()
    PYTHON_LITERAL = auto()
    JSON = auto()
    ALL_LINES = auto()
    ARITHMETIC = auto()
    AS_TEXT = auto()
    AS_LIST = auto()
    AS_DICT = auto()
    LIKE_A_DICT = auto()
    """Its name, or a lookup by its own items, suggests a dictionary. A list might do too."""
    AS_OBJECT = auto()
    """It has an attribute that no plain value has."""
    MEASURED = auto()
    """It has a length, so it is no number."""
    CLASSIFIED = auto()
    """It is asked whether it is a letter, a digit or the like."""
    COUNT = auto()
    """It says how many: it is passed to `range`, or multiplies a list."""
    POSITION = auto()
    CALLED = auto()
    OPAQUE = auto()
    """It is passed to code whose needs can't be seen, such as a regular expression."""

    __hash__ = object.__hash__  # Enum's own is written in Python, and guessing is mostly looking up uses.


@dataclass(eq=False)
class Shape:
    """The expectations of one piece of input, in all the forms that it takes: typed, split and converted."""

    uses: set[Use] = field(default_factory=set)
    separator: str | None = None
    length: int | None = None
    """The number of names that it is unpacked into."""
    date_format: str | None = None
    compared: list[Literal] = field(default_factory=list)
    """The constants that it is compared with for equality, or looked up among."""
    bounds: list[float] = field(default_factory=list)
    """The numbers that it is compared with for order."""
    tested_members: list[Literal] = field(default_factory=list)
    """The constants that are searched for in it."""
    endings: list[Literal] = field(default_factory=list)
    parts: dict[Literal, "Shape"] = field(default_factory=dict)
    """The shapes of the parts that are read at a constant position or key."""
    any_part: "Shape | None" = None
    key: "Shape | None" = None
    """The shape of its keys, if it is a dictionary."""
    is_guessed: bool = True
    """False for a container that the program builds around guessed pieces."""
    _known: dict[Literal | None, "Shape"] = field(default_factory=dict, repr=False)

    def item(self) -> "Shape":
        """Return the shape that all its items share, creating it if needed."""
        if self.any_part is None:
            self.any_part = Shape()
        return self.any_part

    def part(self, place: Literal) -> "Shape":
        return self.parts.setdefault(place, Shape()) if self.is_guessed else self.item()

    def wrapped(self) -> "Shape":
        """Return the shape of a container that the program builds from items of this shape."""
        return Shape(any_part=self, is_guessed=False)

    def at(self, place: Literal | None) -> "Shape":
        """Return all that is known of one part. The answer is cached, so the shape must be complete."""
        place = place if place in self.parts else None
        if place not in self._known:
            own = None if place is None else self.parts[place]
            self._known[place] = combined([shape for shape in (own, self.any_part) if shape])
        return self._known[place]

    def flatten(self) -> list["Shape"]:
        """Return this shape and all those inside it."""
        inner = [*self.parts.values(), *filter(None, [self.any_part])]
        return [self, *(member for shape in inner for member in shape.flatten())]


def combined(shapes: list[Shape]) -> Shape:
    if len(shapes) == 1:
        return shapes[0]
    items = [shape.any_part for shape in shapes if shape.any_part]
    places = dict.fromkeys(place for shape in shapes for place in shape.parts)
    return Shape(
        uses=set().union(*(shape.uses for shape in shapes)),
        separator=next((shape.separator for shape in shapes if shape.separator), None),
        length=next((shape.length for shape in shapes if shape.length), None),
        date_format=next((shape.date_format for shape in shapes if shape.date_format), None),
        compared=[value for shape in shapes for value in shape.compared],
        bounds=[bound for shape in shapes for bound in shape.bounds],
        tested_members=[member for shape in shapes for member in shape.tested_members],
        endings=[ending for shape in shapes for ending in shape.endings],
        parts={place: combined([s.parts[place] for s in shapes if place in s.parts]) for place in places},
        key=next((shape.key for shape in shapes if shape.key), None),
        any_part=combined(items) if items else None,
    )
