"""Runs turtle and tkinter programs with no display.

The student's own `tkinter` and `turtle` modules run over a stand-in for `_tkinter`. It is plain Python that
keeps a record of widgets, and evaluates no Tcl. `modules` puts it in place, `interpreter` takes tkinter's
commands, and `user` presses the buttons. A `TclError` is raised only where Tk raises one on every system.
What isn't imitated ends the run as a guard does, which is no evidence against the student.
"""
