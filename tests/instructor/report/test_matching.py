"""Which assignment a program answers, and what it finds around it."""

import pytest

from causeline import Assignment
from causeline.config.course import load_course
from causeline.instructor.report.course_data import CourseData
from causeline.instructor.report.matching import Match, match_path, match_programs
from causeline.instructor.report.submissions import Submission
from causeline.instructor.report.unpacking import File
from causeline.instructor.report.workdir import WorkdirFiles, workdir
from downloads import lay_out

GLOBS = {"Mean": "week3/mean.py", "One": "w1/main.py", "Two": "w2/main.py", "Lab": "lab-1.py"}
ASSIGNMENTS = [Assignment(name=name, files=(glob,)) for name, glob in GLOBS.items()]


def files_of(folder, texts):
    lay_out(folder, texts)
    return tuple(File(tuple(name.split("/")), folder / name) for name in texts)


@pytest.mark.parametrize(
    ("path", "name"),
    [
        ("mean.py", "Mean"),
        ("hw.zip/x/MEAN.py", "Mean"),
        ("mean-2.py", "Mean"),
        ("mean (1).py", "Mean"),
        ("lab-1.py", "Lab"),
        ("lab-1-1.py", "Lab"),
        ("w2/src/main.py", "Two"),
        ("meaning.py", None),
    ],
)
def test_files_are_matched_by_name_wherever_they_lie(path, name):
    assignment = match_path(tuple(path.split("/")), ASSIGNMENTS).assignment

    assert (assignment and assignment.name) == name


def test_a_name_that_fits_two_assignments_is_not_guessed_at():
    assert match_path(("main.py",), ASSIGNMENTS) == Match(rivals=("One", "Two"))


def test_a_whole_folders_glob_claims_only_what_is_in_such_a_folder():
    assignments = [Assignment(name="Project", files=("project/*.py",)), *ASSIGNMENTS]

    assert match_path(("mean.py",), assignments).assignment.name == "Mean"
    assert match_path(("project", "x.py"), assignments).assignment.name == "Project"
    assert match_path(("x.py",), assignments) == Match()


@pytest.mark.parametrize(
    ("texts", "tested"),
    [
        ({"hw.py": "import tools", "tools.py": "", "test_hw.py": "import hw"}, ["hw.py"]),
        ({"mean.py": "", "scratch.py": ""}, ["mean.py"]),
    ],
)
def test_a_chosen_assignment_spares_helpers(tmp_path, texts, tested):
    matches = match_programs(Submission("ann", files=files_of(tmp_path, texts)), ASSIGNMENTS, ASSIGNMENTS[0])

    assert [file.parts[0] for file, match in matches.items() if match.assignment] == tested


COURSE = """version = 1
data = ["data"]
[[assignment]]
name = "Mean"
files = ["week3/mean*.py"]
reference = "week3/mine.py"
statement = "读取table.xml, not class_grades.csv. Begin with: import tools"
"""
GIVEN = ["data/all.csv", "week3/marks.csv", "week3/table.xml", "week3/tools.py"]
WITHHELD = [
    *("marks.csv", "week3/grades.csv", "week3/grading.py", "last-year/table.xml", "table.xml.txt"),
    *("week3/mine.py", "week3/mean.py", "week3/old_solution.py", "solutions/mean.txt", "quiz.xml", ".env"),
    *("handed-in/ann/notes.txt", "last-year/bo/hw.py", "last-year/bo/notes.txt", "week1.zip"),
    *("Cy_1_assignsubmission_file/notes.txt", "out/report.csv", "out/report.html"),
]


def course_data(tmp_path, *chosen):
    texts = {"causeline.toml": COURSE, "week3/tools.py": "open('marks.csv')"}
    top = lay_out(tmp_path / "course", dict.fromkeys(GIVEN + WITHHELD, "") | texts)
    course = load_course(top / "causeline.toml")
    private = frozenset({top / "handed-in"})
    data = CourseData(course, top / "causeline.toml", tmp_path / "store", private, [top / p for p in chosen])
    return sorted(
        "/".join(file.parts) for file in data.given_to(match_path(("mean.py",), course.assignments))
    )


def test_programs_get_the_courses_data_but_no_solution_and_nobodys_work(tmp_path):
    assert course_data(tmp_path) == GIVEN


def test_data_can_be_named_but_never_the_reference(tmp_path):
    assert course_data(tmp_path, "quiz.xml", "data", "week3/mine.py") == ["data/all.csv", "quiz.xml"]


def test_a_room_has_the_data_as_far_from_the_program_as_the_course_has(tmp_path):
    own = files_of(tmp_path / "own", {"x/mean.py": "", "x/tools-1.py": "own", "x/marks.csv": "own"})
    data = files_of(tmp_path / "course", dict.fromkeys(GIVEN, "course"))

    with workdir(WorkdirFiles(own[0], own, ("week3",), data, has_numbered_copies=True), tmp_path) as place:
        seen = [
            (place.program.parent / name).read_text() for name in ("tools.py", "marks.csv", "../data/all.csv")
        ]

    assert seen == ["own", "course", "course"]
    assert not place.root.exists()
