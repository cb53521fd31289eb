"""The class report: from a download of submissions to report.html and report.csv. See docs/class-report.md.

`unpacking` takes the files in, `submissions` tells whose they are and `matching` what they answer; `quiz`
does all three for a table of responses. Each program is checked in a `workdir`, with the `course_data` that
it needs. Its `results` are put into `groups`, counted by `figures`, and shown by `page` and `spreadsheet`.
"""
