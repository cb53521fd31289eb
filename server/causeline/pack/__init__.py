"""The students' pack: a course file, starters and data. A file gets in only by being asked for."""
