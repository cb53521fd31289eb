"""However a library writes a file, the real one stays as it is, and the program reads back what it wrote."""
# ruff: noqa: E501 (the table reads best with a line for each way)

import importlib.util
import re
import sys

import pytest

from causeline.sandbox import Ending, Job, Limits, Reason, Runner, Watch, find_interpreter

PATIENT = Limits(seconds=120, memory=2 << 30)
IMPORTS = {
    "pd": "import pandas as pd\ntable = pd.DataFrame({'a': [1, 2]})",
    "np": "import numpy as np",
    "scipy": "import scipy.io, scipy.io.wavfile, scipy.sparse",
    "Image": "from PIL import Image\npicture = Image.new('L', (2, 1))",
    "plt": "import matplotlib.pyplot as plt, matplotlib.animation",
    "openpyxl": "import openpyxl",
    "pa": "import pyarrow as pa, pyarrow.csv, pyarrow.dataset, pyarrow.feather, pyarrow.fs, pyarrow.parquet\n"
    "arrow = pa.table({'a': [1, 2]})",
    "sqlite3": "import sqlite3",
    "shelve": "import shelve",
    "io": "import io",
}
TABLE = "create table t as select 1 union select 2"
# Each way has the file's ending, code that writes to `p`, and an expression that is then 2.
WAYS = {
    "to_csv": ("csv", "table.to_csv(p)", "len(pd.read_csv(p))"),
    "to_csv-zip": ("zip", "table.to_csv(p)", "len(pd.read_csv(p))"),
    "to_json": ("json", "table.to_json(p)", "len(pd.read_json(p))"),
    "to_pickle": ("pkl", "table.to_pickle(p)", "len(pd.read_pickle(p))"),
    "to_stata": ("dta", "table.to_stata(p)", "len(pd.read_stata(p))"),
    "to_excel": ("xlsx", "table.to_excel(p)", "len(pd.read_excel(p)) if openpyxl else 0"),
    "to_parquet": ("parquet", "table.to_parquet(p); pd", "len(pa.parquet.read_table(p))"),
    "to_parquet-parts": ("", "table.assign(b=0).to_parquet(p, partition_cols=['a']); pa", "len(pd.read_parquet(p))"),
    "to_feather": ("feather", "table.to_feather(p); pa", "len(pd.read_feather(p))"),
    "to_sql": ("new.db", "table.to_sql('t', sqlite3.connect(p))", "len(pd.read_sql('select * from t', sqlite3.connect(p)))"),
    "save": ("npy", "np.save(p, [1, 2])", "len(np.load(p))"),
    "savez": ("npz", "np.savez_compressed(p, a=[1, 2])", "len(np.load(p)['a'])"),
    "savetxt": ("txt", "np.savetxt(p, [1, 2])", "len(np.loadtxt(p))"),
    "tofile": ("bin", "np.ones(2).tofile(p)", "len(np.fromfile(p))"),
    "memmap": ("bin", "np.memmap(p, mode='w+', shape=2).flush()", "len(np.memmap(p, mode='r'))"),
    "dump": ("pkl", "np.ones(2).dump(p)", "len(np.load(p, allow_pickle=True))"),
    "mmwrite": ("mtx", "scipy.io.mmwrite(p, np.eye(2))", "len(scipy.io.mmread(p))"),
    "savemat": ("mat", "scipy.io.savemat(p, {'a': np.eye(2)})", "len(scipy.io.loadmat(p)['a'])"),
    "wavfile": ("wav", "scipy.io.wavfile.write(p, 8000, np.ones(2))", "len(scipy.io.wavfile.read(p)[1])"),
    "save_npz": ("npz", "scipy.sparse.save_npz(p, scipy.sparse.eye(2).tocsr())", "scipy.sparse.load_npz(p).nnz"),
    "png": ("png", "picture.save(p)", "Image.open(p).width"),
    "jpeg": ("jpg", "picture.save(p)", "Image.open(p).width"),
    "libtiff": ("tif", "picture.save(p, compression='tiff_lzw')", "Image.open(p).width"),
    "savefig": ("png", "plt.figure(figsize=(1, 1)).savefig(p, dpi=2)", "len(plt.imread(p))"),
    "savefig-pdf": ("pdf", "plt.figure().savefig(p)", "open(p, 'rb').read().index(b'DF')"),
    "imsave": ("png", "plt.imsave(p, np.eye(2))", "len(plt.imread(p))"),
    "animation": ("gif", "matplotlib.animation.FuncAnimation(plt.figure(figsize=(1, 1)), id, 1).save(p, 'pillow', dpi=2)", "Image.open(p).width"),
    "workbook": ("xlsx", "b = openpyxl.Workbook(); b.create_sheet(); b.save(p)", "len(openpyxl.load_workbook(p).worksheets)"),
    "write_table": ("parquet", "pa.parquet.write_table(arrow, p)", "len(pa.parquet.read_table(p))"),
    "write_feather": ("feather", "pa.feather.write_feather(arrow, p)", "len(pa.feather.read_table(p))"),
    "write_csv": ("csv", "pa.csv.write_csv(arrow, p)", "len(pa.csv.read_csv(p))"),
    "write_dataset": ("", "pa.dataset.write_dataset(arrow, p, format='ipc', existing_data_behavior='delete_matching')", "len(pa.dataset.dataset(p, format='ipc').to_table())"),
    "OSFile": ("bin", "with pa.OSFile(str(p), 'wb') as f: f.write(b'ab')", "len(open(p).read())"),
    "memory_map": ("bin", "pa.create_memory_map(str(p), 2).close()", "os.path.getsize(p)"),
    "filesystem": ("bin", "with pa.fs.LocalFileSystem().open_output_stream(str(p)) as f: f.write(b'ab')", "len(open(p).read())"),
    "delete_file": ("bin", "pa.fs.LocalFileSystem().delete_file(str(p))", "2 + os.path.exists(p)"),
    "sqlite": ("new.db", f"sqlite3.connect(p).executescript('pragma journal_mode=wal; {TABLE}')", "len(sqlite3.connect(p).execute('select * from t').fetchall())"),
    "sqlite-uri": ("new.db", f"sqlite3.connect(Path(p).resolve().as_uri(), uri=True).executescript('{TABLE}')", "len(sqlite3.connect(p).execute('select * from t').fetchall())"),
    "sqlite-backup": ("new.db", f"d = sqlite3.connect(':memory:'); d.executescript('{TABLE}'); d.backup(sqlite3.connect(p))", "len(sqlite3.connect(p).execute('select * from t').fetchall())"),
    "shelve": ("new.shelf", "with shelve.open(str(p)) as s: s['a'] = 2", "shelve.open(str(p))['a']"),
}  # fmt: skip
PLACES = {
    "relative": "'{}'",
    "beside the program": "Path(__file__).parent / 'notes' / '{}'",
    "typed in full": "PROJECT + os.sep + '{}'",
    "outside the project": "os.path.abspath('../{}')",
}


@pytest.fixture(scope="module")
def warm_runner(portable):
    with Runner(find_interpreter(), libraries=True, portable=portable) as runner:
        yield runner


def program(names, place, project):
    """One program for all the ways of a library, as importing it costs far more than they do."""
    lines = [f"import os\nfrom pathlib import Path\nPROJECT = {str(project)!r}"]
    code = " ".join(part for name in names for part in WAYS[name][1:])
    lines += [text for name, text in IMPORTS.items() if re.search(rf"\b{name}\b", code)]
    for name in names:
        ending, write, read = WAYS[name]
        lines += [f"p = {place.format(f'{name}.{ending}'.strip('.'))}", write, f"print({name!r}, {read})"]
    return "\n".join(lines)


def is_installed(name):
    needs = {"pa": "pyarrow", "openpyxl": "openpyxl", "scipy": "scipy", "pd": "pandas", "plt": "matplotlib"}
    code = " ".join(WAYS[name][1:])
    return all(importlib.util.find_spec(needs[each]) for each in needs if re.search(rf"\b{each}\b", code))


@pytest.mark.parametrize("place", PLACES)
def test_no_writer_changes_a_real_file(warm_runner, job_in_project, project, place):
    names = [name for name in WAYS if is_installed(name)]
    if place == "outside the project":  # where nothing may be read, not even to be deleted
        names = [name for name in names if name != "delete_file"]
    for name in names:
        ending = WAYS[name][0]
        for folder in (project, project / "notes") if ending and not ending.startswith("new") else ():
            (folder / f"{name}.{ending}").write_text("the student's real data")
    outcome = warm_runner.run(job_in_project(program(names, PLACES[place], project), limits=PATIENT))
    assert (outcome.crash, outcome.blocked) == (None, None)
    assert outcome.stdout.splitlines() == [f"{name} 2" for name in names]


MATRIX = "%%MatrixMarket matrix array real general\n1 1\n7\n"
READ_MATRIX = "import scipy.io\nprint(scipy.io.mmread({})[0, 0])"


@pytest.mark.parametrize("watch", [None, Watch(values=True)], ids=["plain", "logged"])
def test_compiled_code_reads_the_project_and_what_python_wrote(warm_runner, job_in_project, project, watch):
    pytest.importorskip("scipy")
    (project / "notes" / "week3.mtx").write_text(MATRIX + " " * 100_000)
    source = f"""{READ_MATRIX.format("f'notes/week{1 + 2}.mtx'")}
open("new.mtx", "w").write({MATRIX.replace("7", "8")!r})
print(scipy.io.mmread("new.mtx")[0, 0])"""
    assert warm_runner.run(job_in_project(source, limits=PATIENT, watch=watch)).stdout == "7.0\n8.0\n"


def test_a_file_that_compiled_code_cannot_be_given_accuses_nobody(warm_runner, job_in_project, project):
    pytest.importorskip("scipy")
    (project.parent / "far.mtx").write_text(MATRIX)
    (project / "large.mtx").write_text(MATRIX + " " * (3 << 20))
    limits = Limits(seconds=120, memory=2 << 30, scratch=1 << 20)
    far, large = (
        warm_runner.run(job_in_project(READ_MATRIX.format(repr(name)), limits=limits))
        for name in ("../far.mtx", "large.mtx")
    )
    assert far.ending is Ending.BLOCKED
    assert large.stdout == "7.0\n" or large.blocked.reason is Reason.DISK


def test_a_message_names_the_real_path(run_with_libraries, project):
    missing = project.resolve() / "missing.npy"
    crash = run_with_libraries(f"import numpy\nnumpy.load({str(missing)!r})", limits=PATIENT).crash
    assert crash.message.endswith(f": {str(missing)!r}")


def test_a_path_that_a_library_hands_back_accuses_nobody(run_with_libraries):
    pytest.importorskip("PIL")
    source = """
        from pathlib import Path
        from PIL import Image
        Image.new("L", (1, 1)).save("a.png")
        Path(Image.open(Path("a.png").resolve()).filename).relative_to(Path.cwd())
    """
    assert run_with_libraries(source, limits=PATIENT).crash is None


def test_the_program_sees_its_real_folder(run_with_libraries, project):
    source = "import io, os\nprint(os.getcwd(), os.path.abspath('a'), io.FileIO('data.txt').read(3))"
    assert run_with_libraries(source).stdout == f"{project.resolve()} {project.resolve() / 'a'} b'one'\n"


def test_a_write_that_no_library_announces_stays_in_the_mirror(run_with_libraries):
    library = "ctypes.cdll.ucrtbase" if sys.platform == "win32" else "ctypes.CDLL(None)"
    source = f"""
        import ctypes, os
        c = {library}
        print(c.remove(b"data.txt"), c.rename(b"notes/monday.txt", b"moved.txt"))
        print(os.path.exists("data.txt"), open("moved.txt").read())
    """
    assert run_with_libraries(source).stdout == "0 0\nFalse rain\n\n"


def test_the_system_refuses_a_write_by_a_full_path(library_runner, project, real_system):
    """Not through the fixtures, since where the system doesn't, a file is made."""
    if not real_system or (sys.platform == "linux" and not library_runner.guards().landlock):
        pytest.skip("nothing stands behind the mirror here")
    library = "ctypes.cdll.ucrtbase" if sys.platform == "win32" else "ctypes.CDLL(None)"
    source = f"import ctypes\nprint({library}.fopen({bytes(project / 'made.txt')!r}, b'w'))"
    assert library_runner.run(Job(source, project / "main.py")).stdout == "0\n"
    assert not (project / "made.txt").exists()
