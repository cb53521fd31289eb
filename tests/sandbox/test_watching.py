from causeline import Document, Settings
from causeline.pipeline import session_for
from causeline.sandbox import Ending, Role, Watch


def watched(source, **watch):
    session = session_for(Document(source), Settings())
    return session.run(watch=Watch(**watch)).outcome


def test_a_caught_error_is_noted_from_where_it_got_to_down_to_its_start():
    outcome = watched("def f():\n    return missing\ntry:\n    f()\nexcept Exception:\n    print('hidden')\n")
    [error] = outcome.seen.errors

    assert (outcome.ending, outcome.stdout) == (Ending.FINISHED, "hidden\n")
    assert (error.exception, [frame.line for frame in error.frames]) == ("NameError", [4, 2])


def test_noting_an_error_runs_none_of_the_programs_code():
    source = (
        "class Loud:\n    def __repr__(self):\n        print('called')\n"
        "try:\n    raise TypeError(Loud())\nexcept TypeError:\n    pass\n"
    )

    assert watched(source).stdout == ""


def test_logged_lists_that_follow_each_other_have_different_identities():
    log = watched("for _ in range(5):\n    row = []\n    del row\n", values=True).log
    rows = [entry.identity for entry in log if entry.role is Role.BOUND and entry.value.kind == "list"]

    assert len(set(rows)) == len(rows) == 5
