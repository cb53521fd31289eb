import codecs

import pytest

from causeline.core import DocumentError
from causeline.source.reading import LARGEST_MEGABYTES, read_document
from causeline.source.reading.decoding import saved_text

PROGRAM = 'name = "小明"\nprint(name)\n'


def read(folder, data, name="a.py"):
    (folder / name).write_bytes(data)
    return read_document(folder / name)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("head", "encoding"),
    [
        ("", "utf-8"),
        ("", "utf-8-sig"),
        ("# coding: utf-8\n", "utf-8-sig"),
        ("# -*- coding: utf-8-unix -*-\n", "utf-8"),
        ("# -*- coding: gbk -*-\n", "gbk"),
        ("# coding=gbk 作业\n", "gbk"),
        ("#!/usr/bin/python\n# coding=gbk\n", "gbk"),
        ("\n\n# coding: latin-1\n", "utf-8"),
        ("x = 1\n# coding: latin-1\n", "utf-8"),
    ],
)
def test_decodes_as_python_does(tmp_path, head, encoding, line_end):
    data = (head + PROGRAM).replace("\n", line_end).encode(encoding)
    document = read(tmp_path, data)

    assert document.source == head + PROGRAM
    assert document.path == tmp_path / "a.py"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("# 作业\n# coding: gbk\nx = 1\n", "gbk"),
        ("# José\r\n# vim: set fileencoding=cp1252 :\r\nx = '€'\r\n", "cp1252"),
        ("# coding: latin-1\rx = 'é'", "latin-1"),
        ("# coding: shift_jis\nx = '表'\n", "shift_jis"),
        ("# coding: big5\nx = '許'\n", "big5"),
    ],
)
def test_a_declared_encoding_gives_the_text_as_it_was_typed(tmp_path, text, encoding):
    assert read(tmp_path, text.encode(encoding)).text == text


@pytest.mark.parametrize("data", [b"", b"x", codecs.BOM_UTF8 + b"x"])
def test_tiny_files(tmp_path, data):
    assert read(tmp_path, data).source == data.decode("utf-8-sig")


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (("\n" + PROGRAM).encode("gbk"), "line 2.*seems to be saved as GBK"),
        ("x = 1\ry = 2\rprint('élan')".encode("cp1252"), "line 3.*such as GBK or Windows-1252"),
        (PROGRAM.encode("utf-16"), "saved as UTF-16"),
        (PROGRAM.encode("utf-16-le"), "saved as UTF-16"),
        (PROGRAM.encode("utf-16-be"), "saved as UTF-16"),
        (PROGRAM.encode("utf-32"), "saved as UTF-32"),
        (PROGRAM.encode("utf-32-be"), "saved as UTF-32"),
        ("你好".encode("utf-16"), "saved as UTF-16"),
        (b"\0\0\0\x18ftypmp42", "not a text file"),
        (b"# coding: klingon\n", "says 'klingon', which is not an encoding"),
        (b"# coding: rot13\n", "says 'rot13', which is not an encoding"),
        (b"# coding: utf-16\n\n", "says 'utf-16', which is not an encoding"),
        (f"# coding: ascii\n{PROGRAM}".encode(), "says 'ascii', but line 2"),
        (codecs.BOM_UTF8 + b"# coding: gbk\n", "byte order mark.*'gbk'"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not a text file"),
        (b"\xff\xd8\xff\xe0\x10\x01", "not a text file"),
    ],
)
def test_names_why_a_file_is_refused(tmp_path, data, reason):
    with pytest.raises(DocumentError, match=reason):
        read(tmp_path, data)


def test_size_limit(tmp_path):
    largest = (b"#" * 1023 + b"\n") * LARGEST_MEGABYTES * 1024
    assert len(read(tmp_path, largest).text) == len(largest)
    with pytest.raises(DocumentError, match="too large"):
        read(tmp_path, largest + b"#")


def test_a_notebook_is_not_read_as_a_program(tmp_path):
    assert read(tmp_path, b'{"cells": [], "metadata": null}', "a.ipynb").cells == ()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_notebook_in_any_encoding_of_json(tmp_path, encoding):
    notebook = '{"cells": [{"cell_type": "code", "source": "名 = 1"}]}'
    assert "名 = 1" in read(tmp_path, notebook.encode(encoding), "a.ipynb").lines


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_saved_text_drops_the_byte_order_mark_and_keeps_line_ends(encoding):
    assert saved_text("\ufeff# 课程\r\n".encode(encoding)) == "# 课程\r\n"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32"])
def test_saved_text_reads_unmarked_utf16_and_utf32(encoding):
    assert saved_text("# 课程".encode(encoding)) == "# 课程"


def test_saved_text_guesses_no_legacy_encoding():
    with pytest.raises(UnicodeDecodeError):
        saved_text("# 课程".encode("gbk"))
    assert saved_text(b"caf\xe9", errors="replace") == "caf\ufffd"


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(DocumentError, match="no file or folder"):
        read_document(tmp_path / "a.py")
    with pytest.raises(DocumentError, match="it is a folder"):
        read_document(tmp_path)


def test_unreadable_file(tmp_path, monkeypatch):
    # File modes don't bind root, and Windows has none.
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(type(tmp_path), "open", refuse)
    with pytest.raises(DocumentError, match="can't be read: permission denied"):
        read_document(tmp_path / "a.py")
