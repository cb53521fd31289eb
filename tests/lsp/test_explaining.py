"""Both ends of a finding, its language and depth, and quick fixes, from the real server."""

import pytest
from lsprotocol import types

from lsp.editor import classify, configure, edit, hover, open_file, session, status, trusted, until

AGE = "age = input()\nprint(age + 1)\n"


def capabilities(encoding="utf-16", *, is_versioned=True):
    edits = types.WorkspaceEditClientCapabilities(document_changes=is_versioned)
    return types.ClientCapabilities(
        types.WorkspaceClientCapabilities(workspace_edit=edits),
        general=types.GeneralClientCapabilities(position_encodings=[encoding]),
    )


async def actions(client, uri, line, only=None):
    cursor = types.Range(types.Position(line, 0), types.Position(line, 0))
    context = types.CodeActionContext([], only)
    params = types.CodeActionParams(types.TextDocumentIdentifier(uri), cursor, context)
    return list(await client.text_document_code_action_async(params))


def applied(text, edits, encoding="utf-16"):
    """As an editor would, counting in the units of the encoding."""
    codec, size = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2)}[encoding]
    lines = [line.encode(codec) for line in text.split("\n")]
    for each in sorted(edits, key=lambda each: each.range.start, reverse=True):
        start, end, line = each.range.start, each.range.end, lines[each.range.start.line]
        assert start.line == end.line
        lines[start.line] = (
            line[: start.character * size] + each.new_text.encode(codec) + line[end.character * size :]
        )
    return "\n".join(line.decode(codec) for line in lines)


async def test_both_lines_are_marked_and_linked(workspace):
    async with session(**trusted(workspace)) as client:
        uri = open_file(client, AGE, (workspace / "a.py").as_uri())
        [found] = (await classify(client, uri)).findings
        effect, cause = client.diagnostics[uri]

        assert (effect.data["role"], effect.range.start.line) == ("effect", 1)
        assert (cause.data["role"], cause.range.start.line) == ("cause", 0)
        assert cause.severity == types.DiagnosticSeverity.Information
        assert cause.message == "This line causes the TypeError on line 2."
        assert effect.related_information[0].location.range == cause.range
        assert cause.related_information[0].location.range == effect.range
        assert (found.message, found.cause.line, found.effect.line) == (effect.message, 1, 2)
        for mark in (effect, cause):
            assert found.steps[0].text in [link.message for link in mark.related_information]
            assert "is text" in (await hover(client, uri, mark.range.start)).contents.value
        assert await actions(client, uri, 0) == await actions(client, uri, 1) == []


async def test_the_editors_locale_until_a_setting_says_otherwise():
    async def message():
        await classify(client, uri)
        return client.diagnostics[uri][0].message

    async with session(locale="zh-CN", initialization_options={"trusted": False}) as client:
        uri = open_file(client, AGE)
        assert "是字符串" in await message()
        effect, cause = client.diagnostics[uri]
        assert cause.message == "这一行很可能导致第 2 行出现 TypeError。"
        assert effect.related_information[0].message == "原因在这里。"
        assert "这是什么意思：" in (await hover(client, uri, cause.range.start)).contents.value

        configure(client, language="en", depth="fix", trialSeconds=0)
        assert "into a number with `int(...)`" in await message()
        configure(client, language="auto", depth=None)
        assert (await message()).endswith("怎样先把字符串转换成数字？")
        assert client.messages == []


async def test_a_yes_in_chinese_gives_trust(workspace):
    async def reply(question):
        return next(action for action in question.actions if action.title == "允许运行")

    async with session(locale="zh-cn", reply=reply) as client:
        uri = open_file(client, "print(1)\n", (workspace / "a.py").as_uri())
        await until(lambda: any(each.run and each.run.status == "ran" for each in client.classifications))

        assert f"运行 {workspace} 中的程序" in client.questions[0].message
        assert await status(client, uri) == "ran"


SLIPS = [
    ('total = 1\nprint("😀你好", totl)\n', "Change `totl` to `total`", 'total = 1\nprint("😀你好", total)\n'),
    ('x = 1\nprint("😀"，"好，"）\n', "Change these signs", 'x = 1\nprint("😀","好，")\n'),
    ('x = 1\r\nif x != "😀"\r\n    x = 2\r\n', "Add `:`", 'x = 1\r\nif x != "😀":\r\n    x = 2\r\n'),
    ('x = 1\nprint("😀",\u200bx)\n', "invisible", 'x = 1\nprint("😀",x)\n'),
    ("if 1:\n\tx = 1\n    y = 2\n", "Indent with spaces", "if 1:\n    x = 1\n    y = 2\n"),
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
async def test_quick_fixes_mend_the_text_after_emoji(encoding):
    async with session(capabilities(encoding)) as client:
        for number, (text, title, mended) in enumerate(SLIPS):
            uri = open_file(client, text, f"file:///{number}.py")
            await classify(client, uri)
            [action] = await actions(client, uri, 1)
            [change] = action.edit.document_changes

            assert title in action.title
            assert (change.text_document.uri, change.text_document.version) == (uri, 1)
            assert action.diagnostics[0].range == client.diagnostics[uri][0].range
            assert applied(text, change.edits, encoding) == mended
            edit(client, uri, 2, mended)
            assert (await classify(client, uri)).label == "NoError"


async def test_no_quick_fix_for_an_older_text_another_line_or_another_kind():
    text, _, mended = SLIPS[0]
    async with session(capabilities(is_versioned=False)) as client:
        uri = open_file(client, text)
        await classify(client, uri)
        [action] = await actions(client, uri, 1, ["quickfix"])

        assert applied(text, action.edit.changes[uri]) == mended
        assert await actions(client, uri, 0) == await actions(client, uri, 1, ["source.fixAll"]) == []
        edit(client, uri, 2, "\n" + text)
        assert await actions(client, uri, 1) == await actions(client, "file:///not-open.py", 1) == []
