"""The course file, `causeline.toml`."""

from causeline.config.course.comparison import Comparison
from causeline.config.course.loading import (
    COURSE_FILE,
    CourseError,
    find_assignment,
    find_course_file,
    load_course,
)
from causeline.config.course.schema import Assignment, Course, CourseTest
