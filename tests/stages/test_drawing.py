from causeline import Assignment, CourseTest, Document, Label, Settings, Stage, diagnose

STAGES = {Stage.SYNTAX, Stage.RULES, Stage.RUN}


def test_the_drawing_is_that_of_the_run_that_failed():
    source = "from turtle import *\nhideturtle()\nforward(30)\ncolor('nocolour')\nforward(50)\n"
    drawing = diagnose(Document(source), Settings(stages=STAGES)).run.drawing
    assert [figure.points for figure in drawing.figures] == [(0, 0, 30, 0)]


def test_a_program_without_a_turtle_has_no_drawing():
    assert diagnose(Document("print(1)\n"), Settings(stages=STAGES)).run.drawing is None


def test_an_animation_is_not_accused_under_a_test():
    assignment = Assignment(name="spin", files=("*",), test=(CourseTest(stdout="", time_limit=0.5),))
    source = "import turtle\nwhile True:\n    turtle.left(1)\n"
    assert diagnose(Document(source), Settings(stages=STAGES, assignment=assignment)).label is Label.NO_ERROR
