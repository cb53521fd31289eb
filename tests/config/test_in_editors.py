"""Policies and requests, through the real language server."""

from pathlib import Path

from lsprotocol import types

from lsp.editor import CRASH, classify, configure, hover, open_file, save, session, trusted, until

LIBRARY = "import sqlite3\nprint(sqlite3.connect(':memory:').missing)\n"
AGE = "age = input()\nprint(age + 1)\n"


def opened(client, text):
    return open_file(client, text, Path("a.py").absolute().as_uri())


async def command(client, name, *arguments):
    params = types.ExecuteCommandParams(f"causeline.{name}", list(arguments))
    return await client.workspace_execute_command_async(params)


async def test_a_request_is_asked_once_and_the_answer_can_change(course):
    file, choices = course('run = "always"', 'language = "zh-cn"'), [0, 1, 1]

    async def choose(question):
        return question.actions[choices.pop(0)]

    async with session(reply=choose, **trusted(file.parent)) as client:
        uri = opened(client, LIBRARY)
        await until(lambda: client.questions)
        await classify(client, uri)
        assert (await command(client, "run", uri))["run"]["status"] == "ran"
        [question] = client.questions
        assert str(file) in question.message and "pandas" in question.message
        assert [action.title for action in question.actions] == ["允许", "不允许"]

    async with session(reply=choose, **trusted(file.parent)) as client:
        uri = opened(client, LIBRARY)
        assert (await command(client, "run", uri))["run"]["status"] == "ran"
        assert not client.questions

        await command(client, "answerRequests", uri)
        assert (await command(client, "run", uri))["run"]["status"] == "needs-library"

        course('run = "always"', 'llm_url = "https://llm.example/v1"', 'llm_model = "tutor"')
        save(client, file.as_uri())
        await until(lambda: len(client.questions) == 2)
        assert all(text in client.questions[1].message for text in ("https://llm.example/v1", "tutor"))
        assert (await classify(client, uri)).llm is None


async def test_an_untrusted_workspace_is_not_asked_about_but_its_limits_hold(course):
    file = course('run = "always"', 'depth = "nudge"', 'language = "zh-cn"')
    async with session(**trusted(file.parent, trusted=False, depth="fix")) as client:
        uri = opened(client, AGE)
        answer = await command(client, "answerRequests", uri)
        assert not client.questions
        assert (answer["run"]["status"], answer["hasNextHint"]) == ("not-allowed", False)
        assert "What this means" not in (await hover(client, uri, types.Position(1, 7))).contents.value


async def test_no_command_or_setting_gets_past_a_lock(course, machine):
    machine.policy.write_text('version = 1\n[locked]\nrun = "safe"\ndepth = "nudge"')
    file = course('run = "always"', 'depth = "fix"')
    async with session(**trusted(file.parent, run="always", depth="fix")) as client:
        uri = opened(client, LIBRARY)
        configure(client, run="always", runLimit="always", exam=False)
        for name, *rest in [("run",), ("runWithLibraries",), ("tryInput", "1", True)]:
            answer = await command(client, name, uri, *rest)
            assert (answer["run"]["status"], answer.get("output")) == ("restricted", None)

        answer = await command(client, "nextHint", opened(client, AGE))
        assert (answer["findings"][0]["steps"], answer["hasNextHint"]) == ([], False)
        assert not client.questions


async def test_an_exam_begins_when_the_course_file_is_saved(course):
    file = course()
    async with session(**trusted(file.parent, llmUrl="https://llm.example/v1", llmModel="m")) as client:
        uri = opened(client, CRASH)
        answer = await classify(client, uri)
        assert answer.label == "KeyError" and answer.llm

        course("exam = true")
        save(client, file.as_uri())
        for name, *rest in [("runWithLibraries",), ("nextHint",), ("tryInput", "", True)]:
            answer = await command(client, name, uri, *rest)
            assert (answer["findings"], answer["run"]["status"]) == ([], "exam")
            assert answer.get("llm") is answer.get("output") is None


async def test_an_exam_holds_for_a_text_without_a_file(course):
    async with session(**trusted(course("exam = true").parent)) as client:
        answer = await classify(client, open_file(client, AGE, "untitled:Untitled-1"))
        assert (answer.findings, answer.run.status) == ([], "exam")


async def test_a_new_lock_holds_for_a_students_own_input(course, machine):
    async with session(**trusted(course().parent)) as client:
        uri = opened(client, "print(1)")
        await classify(client, uri)
        machine.policy.write_text('version = 1\n[locked]\nrun = "never"')
        assert (await command(client, "tryInput", uri, "", True))["output"] is None


async def test_a_new_lock_holds_for_the_next_hint(course, machine):
    async with session(**trusted(course('depth = "fix"').parent, depth="nudge")) as client:
        uri = opened(client, AGE)
        assert (await classify(client, uri)).hasNextHint
        machine.policy.write_text('version = 1\n[locked]\ndepth = "nudge"')
        answer = await command(client, "nextHint", uri)
        assert (answer["findings"][0]["steps"], answer["hasNextHint"]) == ([], False)
