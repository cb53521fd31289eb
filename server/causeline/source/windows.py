"""What can be read off a turtle or tkinter program, without importing either."""

import ast
import re
from collections.abc import Iterator

from causeline.source.queries import called, called_method, imported_modules
from causeline.source.scopes import Scopes

# What a `*` import defines in any Python from 3.9 on. Importing these here would load Tk, if it is installed.
WINDOW_NAMES = {
    "turtle": """Pen RawPen RawTurtle Screen ScrolledCanvas Shape Terminator Turtle TurtleScreen Vec2D
        addshape back backward begin_fill begin_poly bgcolor bgpic bk bye circle clear clearscreen
        clearstamp clearstamps clone color colormode degrees delay distance done dot down end_fill end_poly
        exitonclick fd fill fillcolor filling forward get_poly get_shapepoly getcanvas getpen getscreen
        getshapes getturtle goto heading hideturtle home ht isdown isvisible left listen lt mainloop mode
        no_animation numinput onclick ondrag onkey onkeypress onkeyrelease onrelease onscreenclick ontimer
        pd pen pencolor pendown pensize penup poly pos position pu radians register_shape reset resetscreen
        resizemode right rt save screensize seth setheading setpos setposition settiltangle setundobuffer
        setup setworldcoordinates setx sety shape shapesize shapetransform shearfactor showturtle speed st
        stamp teleport textinput tilt tiltangle title towards tracer turtles turtlesize undo
        undobufferentries up update width window_height window_width write write_docstringdict xcor ycor""",
    "tkinter": """ACTIVE ALL ANCHOR ARC BASELINE BEVEL BOTH BOTTOM BROWSE BUTT BaseWidget BitmapImage
        BooleanVar Button CASCADE CENTER CHAR CHECKBUTTON CHORD COMMAND CURRENT CallWrapper Canvas
        Checkbutton DISABLED DOTBOX DoubleVar E END EW EXCEPTION EXTENDED Entry Event EventType FALSE FIRST
        FLAT Frame GROOVE Grid HIDDEN HORIZONTAL INSERT INSIDE Image IntVar LAST LEFT Label LabelFrame
        Listbox MITER MOVETO MULTIPLE Menu Menubutton Message Misc N NE NO NONE NORMAL NS NSEW NUMERIC NW
        NoDefaultRoot OFF ON OUTSIDE OptionMenu PAGES PIESLICE PROJECTING Pack PanedWindow PhotoImage Place
        RADIOBUTTON RAISED READABLE RIDGE RIGHT ROUND Radiobutton S SCROLL SE SEL SEL_FIRST SEL_LAST
        SEPARATOR SINGLE SOLID SUNKEN SW Scale Scrollbar Spinbox StringVar TOP TRUE Tcl TclError TclVersion
        Text Tk TkVersion Toplevel UNDERLINE UNITS VERTICAL Variable W WORD WRITABLE Widget Wm X XView Y YES
        YView getboolean getdouble getint image_names image_types mainloop""",
    "tkinter.ttk": """Button Checkbutton Combobox Entry Frame Label LabelFrame LabeledScale Labelframe
        Menubutton Notebook OptionMenu PanedWindow Panedwindow Progressbar Radiobutton Scale Scrollbar
        Separator Sizegrip Spinbox Style Treeview setup_master tclobjs_to_py""",
    "tkinter.messagebox": """askokcancel askquestion askretrycancel askyesno askyesnocancel showerror
        showinfo showwarning""",
}
TKINTER_PARTS = ("colorchooser", "filedialog", "messagebox", "scrolledtext", "simpledialog", "ttk")
QUESTIONS = ("textinput", "numinput", "askstring", "askinteger", "askfloat")
# For each function that is handed a callback, that argument's position and keyword.
_HANDLER_TAKERS = {
    **dict.fromkeys(("onkey", "onkeypress", "onkeyrelease", "ontimer"), (0, "fun")),
    **dict.fromkeys(("onclick", "onscreenclick", "ondrag", "onrelease"), (0, "fun")),
    **dict.fromkeys(("bind", "bind_all", "after", "protocol"), (1, "func")),
    **dict.fromkeys(("trace", "trace_add"), (1, "callback")),
    "after_idle": (0, "func"),
    "tag_bind": (2, "func"),
}
_MISCALLED = re.compile(r"([\w<>]+)\(\) (?:missing \d+ required|takes .* positional arguments? but)")


def uses_a_window(scopes: Scopes) -> bool:
    imports = (node for node in scopes.placed if isinstance(node, ast.Import | ast.ImportFrom))
    return any(
        module.partition(".")[0] in WINDOW_NAMES for node in imports for module in imported_modules(node)
    )


def reads_a_box(node: ast.AST) -> bool:
    """Whether the node is a `get` as an `Entry`, a `Text` or a variable has, and not as a dictionary has."""
    match node:
        case ast.Call(ast.Attribute(attr="get"), [] | [ast.Constant("1.0" | "0.0" | float()), *_]):
            return True
    return False


def handlers_given(node: ast.AST) -> Iterator[ast.expr]:
    """Yield the expressions that a call, or an assignment to `widget["command"]`, hands over as callbacks."""
    match node:
        case ast.Assign([ast.Subscript(slice=ast.Constant("command"))], value):
            yield value
        case ast.Call(_, arguments, keywords):
            position, name = _HANDLER_TAKERS.get(called(node), (len(arguments), "command"))
            yield from arguments[position : position + 1]
            yield from (each.value for each in keywords if each.arg == name)


def is_miscalled(node: ast.AST, message: str) -> bool:
    """Whether an error says that a callback which the node hands over got the wrong number of values."""
    found = _MISCALLED.search(message)
    handlers = (each for part in ast.walk(node) for each in handlers_given(part))
    names = (
        "<lambda>" if isinstance(each, ast.Lambda) else ast.unparse(each).rpartition(".")[2]
        for each in handlers
    )
    return found is not None and found[1] in names


def placing_call(scopes: Scopes, holder: ast.AST) -> ast.Call | None:
    """Return the `pack`, `grid` or `place` call whose result is all that a variable or attribute holds."""
    if not isinstance(holder, ast.Name | ast.Attribute):
        return None
    text, stores = ast.unparse(holder), (node for node in scopes.placed if isinstance(node, ast.Assign))
    values = [store.value for store in stores if text in map(ast.unparse, store.targets)]
    calls = [
        each
        for each in values
        if isinstance(each, ast.Call) and called_method(each) in ("pack", "grid", "place")
    ]
    return calls[-1] if calls and len(calls) == len(values) else None
