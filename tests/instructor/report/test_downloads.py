"""Taking in a download, and telling whose each file is."""

import stat
import zipfile

import pytest

from causeline.instructor.report import unpacking
from causeline.instructor.report.submissions import sort_out
from causeline.instructor.report.unpacking import File, LeftOut, SubmissionsError, unpack
from downloads import lay_out, zipped


@pytest.fixture
def take(tmp_path):
    def take(content):
        source = tmp_path / "class.zip"
        source.write_bytes(content if isinstance(content, bytes) else zipped(content))
        return unpack(source, tmp_path / "store")

    return take


def owners(found):
    submissions = sort_out(found, "class.zip")
    return sorted(f"{each.student}: {'/'.join(file.parts)}" for each in submissions for file in each.files)


def reasons(found):
    return {"/".join(each.parts): each.reason for each in found if isinstance(each, LeftOut)}


def kept(found):
    return ["/".join(each.parts) for each in found if isinstance(each, File)]


LAYOUTS = {
    "Moodle's folders": {
        "Ann Lee_12_assignsubmission_file/a.py": "Ann Lee: a.py",
        "张三_13_assignsubmission_file_/src/a.py": "张三: src/a.py",
        "Default group_assignsubmission_file/a.py": "Default group: a.py",
    },
    "Moodle's flat names": {
        "Ann Lee_12_assignsubmission_file_my_mean.py": "Ann Lee: my_mean.py",
        "Ann Lee_12_assignsubmission_file_causeline.toml": None,
    },
    "namesakes": {
        "Li Na_1_assignsubmission_file/a.py": "Li Na (1): a.py",
        "Li Na_2_assignsubmission_file/a.py": "Li Na (2): a.py",
    },
    "one student in two downloads": {
        "week1/Li Na_1_assignsubmission_file/a.py": "Li Na: a.py",
        "week2/Li Na_2_assignsubmission_file/b.py": "Li Na: b.py",
    },
    "Canvas": {
        "leeann_LATE_123_456_mean-1.py": "leeann: mean-1.py",
        "leeann_LATE_123_457_lab_1_2_x.py": "leeann: lab_1_2_x.py",
        "roybo_124_458_mean.py": "roybo: mean.py",
        "LATE_anon_aB3x9_459_mean.py": "Anonymous aB3x9: mean.py",
    },
    "folders": {
        "ann/lab_1_2_mean.py": "ann: lab_1_2_mean.py",
        "bo/x/a.py": "bo: x/a.py",
        "bo/causeline.toml": None,
        "bo/venv/pyvenv.cfg": None,
        "bo/venv/bin/activate.py": None,
        "__MACOSX/bo/._a.py": None,
        "marks.csv": None,
    },
    "a zipped folder": {"hw/ann/a.py": "ann: a.py", "hw/bo/a.py": "bo: a.py"},
    "a zipped folder of loose files": {"class/ann.py": "ann: ann.py", "class/bo.py": "bo: bo.py"},
    "one student": {"ann/a.py": "ann: a.py", "ann/b.py": "ann: b.py"},
    "backslashes": {"ann\\a.py": "ann: a.py", "bo\\a.py": "bo: a.py"},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_whose_each_file_is(take, layout):
    files = LAYOUTS[layout]

    assert owners(take(dict.fromkeys(files, "pass"))) == sorted(filter(None, files.values()))


def test_lateness_comes_from_canvas(take):
    found = take({"leeann_LATE_1_4_a.py": "", "roybo_2_5_b_LATE_3.py": "", "de_vos_LATE_3_6_a.py": ""})

    assert {each.student for each in sort_out(found, "") if each.is_late} == {"leeann", "de_vos"}


def test_students_own_zips(take):
    own = zipped({"hw/a.py": "pass", "__MACOSX/hw/._a.py": ""})

    found = take({"Ann_1_assignsubmission_file/hw.zip": own, "bo.zip": own, "cy/x.zip": "not a zip"})

    assert owners(found) == ["Ann: hw.zip/hw/a.py", "bo: hw/a.py"]
    assert "damaged" in reasons(found)["cy/x.zip"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("张三/作业.py", "gbk"), ("陆一/作业.py", "gbk"), ("Müller/José.py", "cp437"), ("张三/é.py", "utf-8")],
)
def test_names_in_an_unmarked_encoding(take, name, encoding):
    raw = name.encode(encoding)
    stand_in = "x" * len(raw)

    assert kept(take(zipped({stand_in: "pass"}).replace(stand_in.encode(), raw))) == [name]


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["张三/a.py", "陆一/a.py"], "gbk"),
        (["Müller/a.py", "Zoë/a.py"], "cp437"),
        (["Zoë/a.py", "张三/a.py"], "utf-8"),
    ],
)
def test_several_unmarked_names_in_one_zip(take, names, encoding):
    raw = [name.encode(encoding) for name in names]
    placeholders = {letter * len(name): name for letter, name in zip("xy", raw, strict=True)}
    content = zipped(dict.fromkeys(placeholders, "pass"))
    for placeholder, name in placeholders.items():
        content = content.replace(placeholder.encode(), name)

    assert kept(take(content)) == names


def test_a_zip_writes_nothing_outside_and_holds_no_links(take, tmp_path):
    link = zipfile.ZipInfo("ann/link.py")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    escapes = ["../up.py", f"{tmp_path}/absolute.py", "ann/../../b.py", "C:\\c.py"]

    found = take({**dict.fromkeys(escapes, "pass"), link: "../secret", "ann/a.py": "pass"})

    assert kept(found) == ["ann/a.py"]
    assert len(reasons(found)) == 5
    assert {path.name for path in tmp_path.rglob("*")} == {"class.zip", "store", "0"}


def test_links_in_a_folder_are_not_followed(tmp_path):
    lay_out(tmp_path, {"class/ann/a.py": "pass", "private/key.py": "secret"})
    (tmp_path / "class/ann/b.py").symlink_to(tmp_path / "private/key.py")
    (tmp_path / "class/bo").symlink_to(tmp_path / "private")

    found = unpack(tmp_path / "class", tmp_path / "store")

    assert kept(found) == ["ann/a.py"]
    assert set(reasons(found)) == {"ann/b.py", "bo"}


def test_a_zip_that_swells_loses_only_its_largest_files(take, tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "ALLOWED_TO_ANY_ZIP", 1 << 20)
    swelling = zipped({"zeros": bytes(600_000)})
    own = zipped({"a.py": "pass", "big": bytes(2 << 20), **{f"{n}.zip": swelling for n in range(9)}})

    found = take({"ann/hw.zip": own, "bo/a.py": "pass"})

    assert kept(found) == ["ann/hw.zip/0.zip/zeros", "ann/hw.zip/a.py", "bo/a.py"]
    assert "too much" in reasons(found)["ann/hw.zip"]
    assert sum(path.stat().st_size for path in (tmp_path / "store").iterdir()) < 1 << 20


def test_zips_are_opened_only_so_deep_and_only_by_bounded_methods(take):
    deep = zipped({"1.zip": zipped({"2.zip": zipped({"a.py": "pass"})})})

    found = take({"ann.zip": deep, "bo.zip": zipped({"a.py": "pass"}, zipfile.ZIP_BZIP2)})

    assert "inside 3 others" in reasons(found)["ann.zip/1.zip/2.zip"]
    assert "Deflate" in reasons(found)["bo.zip/a.py"]


def test_a_damaged_file_stops_no_other(take):
    content = zipped({"ann/a.py": "print(1)", "bo/a.py": "print(2)"}, zipfile.ZIP_STORED)

    found = take(content.replace(b"print(1)", b"print(3)"))

    assert kept(found) == ["bo/a.py"]
    assert "damaged" in reasons(found)["ann/a.py"]


def test_a_download_that_was_cut_short(take):
    with pytest.raises(SubmissionsError, match="Download it again"):
        take(zipped({"ann/a.py": "pass"})[:-30])
