"""Takes the animation out of the standard library's turtle, whose geometry and errors stay its own."""

from __future__ import annotations

import sys
from functools import partial, wraps
from itertools import count
from typing import Any

from .canvas import Canvas, Item
from .untraced import untraced
from .user import User

_MOVES_A_FRAME = 30
_COMMON_METHODS = """back backward begin_fill bk circle clear color dot down end_fill fd fillcolor forward
    goto left lt pd pencolor pendown pensize penup pu right rt seth setheading setpos setposition setx sety
    stamp up width write"""
_NUMBERS = (int, float)


class Turtles:
    """Speeds up turtle's drawing: a line reaches the canvas when it ends, and a turtle only by `finish`."""

    def __init__(self, turtle: Any, user: User) -> None:
        self._turtle = turtle
        self._screens: list[Any] = []
        self._skip_animation(user)
        self._draw_directly()
        self._hurry(user)

    def _skip_animation(self, user: User) -> None:
        pen, screen, screens = self._turtle.RawTurtle, self._turtle.TurtleScreen, self._screens
        real_goto, real_rotate, real_update, real_init = pen._goto, pen._rotate, pen._update, screen.__init__

        def update(self: Any) -> None:
            if not screen._RUNNING or not isinstance(self._pensize, _NUMBERS):
                real_update(self)  # fails, in turtle's own words

        def goto(self: Any, end: Any) -> None:
            speed = self._speed
            if isinstance(end[0], _NUMBERS) and isinstance(end[1], _NUMBERS):
                self._speed = 0
            real_goto(self, end)
            self._speed = speed

        def rotate(self: Any, angle: Any) -> None:
            speed, self._speed = self._speed, 0
            real_rotate(self, angle)
            self._speed = speed

        def update_screen(self: Any) -> None:
            if self._turtles:
                self._incrementudc()
            user.note_frame()

        def tracer(self: Any, n: Any = None, delay: Any = None) -> Any:
            if n is None:
                return self._tracing
            self._tracing = int(n)
            return None

        def init(self: Any, cv: Any, *arguments: Any, **options: Any) -> None:
            widget = vars(cv).get("_canvas", cv)
            self._stand_in = widget.tk._tcl.widget(widget._w)
            real_init(self, cv, *arguments, **options)
            screens[:] = [self]

        def exitonclick(self: Any) -> None:
            self.onclick(None)
            self.mainloop()

        pen._update, pen._goto, pen._rotate = update, goto, rotate
        pen._tracer = lambda self, flag=None, delay=None: tracer(self.screen, flag)
        screen.__init__ = init
        # Under their real names, which Python gives when one is called with the wrong arguments.
        for owner, name, function in (
            (screen, "update", update_screen),
            (self._turtle._Screen, "exitonclick", exitonclick),
        ):
            function.__name__, function.__qualname__ = name, getattr(owner, name).__qualname__
            setattr(owner, name, function)

    def _hurry(self, user: User) -> None:
        """Run the commonest methods untraced, and let the user act now and then as the turtles move."""
        pen, calls = self._turtle.RawTurtle, count(1)

        def hurried(real: Any) -> Any:
            # From 3.12 on, a pause costs more than it saves of a single move.
            run = partial(untraced, real) if sys.version_info < (3, 12) or real.__name__ == "circle" else real

            @wraps(real)
            def method(*arguments: Any, **options: Any) -> Any:
                result = run(*arguments, **options)
                if sys.gettrace() and not next(calls) % _MOVES_A_FRAME and arguments[0].screen._tracing:
                    user.note_frame()
                return result

            return method

        for name in _COMMON_METHODS.split():
            setattr(pen, name, hurried(getattr(pen, name)))

    def _draw_directly(self) -> None:
        """Go past tkinter's layers for the calls that every move makes."""
        base = self._turtle.TurtleScreenBase
        real_line, real_points = base._drawline, base._pointlist

        def create_line(self: Any) -> int:
            return int(self._stand_in.add(Item("line", [0, 0, 0, 0], {"fill": ""})))

        def point_list(self: Any, number: int) -> Any:
            if not (item := self._stand_in.items.get(number)):
                return real_points(self, number)
            return [(x, -y) for x, y in zip(item.coordinates[::2], item.coordinates[1::2])]

        def draw_line(
            self: Any, number: int, points: Any = None, fill: Any = None, width: Any = None, top: bool = False
        ) -> None:
            items = self._stand_in.items
            if number not in items or not isinstance(width or 0, _NUMBERS):
                real_line(self, number, points, fill, width, top)
                return
            if points is not None:
                items[number].coordinates = [
                    n for x, y in points for n in (x * self.xscale, -y * self.yscale)
                ]
                items[number].options.update(fill=fill or "", width=width or 1)
            if top:
                items[number] = items.pop(number)

        base._createline, base._pointlist, base._drawline = create_line, point_list, draw_line

    def finish(self) -> Canvas | None:
        """Draw the unfinished lines and the turtles, and return the canvas of the latest screen."""
        for screen in self._screens:
            screen._tracing, screen._updatecounter = 1, 0
            is_open = bool(screen.cv.tk._tcl.widgets)
            for pen in screen._turtles:
                if len(pen.currentLine) > 1 and isinstance(pen._pensize, _NUMBERS):
                    screen._drawline(pen.currentLineItem, pen.currentLine, pen._pencolor, pen._pensize)
                if is_open:
                    pen._drawturtle()
            canvas: Canvas = screen._stand_in
            return canvas
        return None
