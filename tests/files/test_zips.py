"""Zips within their limits, and spreadsheets in which text stays text."""

import io
import zipfile

import pytest

from grader.errors import DataError
from grader.files import zips
from grader.files.spreadsheets import csv_bytes, xlsx_bytes
from grader.files.tables import parse_table


def test_a_zip_is_read_where_it_lies(tmp_path):
    files = [("../赵/a.txt", b"r = 1"), ("__MACOSX/._a.txt", b"\0"), ("folder/", b"")]
    (tmp_path / "a.zip").write_bytes(zips.zip_bytes(files))
    with zips.open_zip(tmp_path / "a.zip") as members:
        assert [(each.name, each.read()) for each in members] == files[:1]


def test_a_zip_past_a_limit_is_refused(tmp_path, monkeypatch):
    path = tmp_path / "a.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for name in "abc":
            archive.writestr(name, "0")
        archive.getinfo("c").file_size = 10**9
    with pytest.raises(DataError, match="unpacked, this is over"), zips.open_zip(path):
        pass
    monkeypatch.setattr(zips, "MOST_FILES", 2)
    with pytest.raises(DataError, match="limit of 2 files"), zips.open_zip(path):
        pass


def test_one_damaged_file_leaves_the_others_readable(tmp_path):
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("a", "first")
        archive.writestr("b", "second")
    (tmp_path / "a.zip").write_bytes(out.getvalue().replace(b"first", b"fursT"))
    with zips.open_zip(tmp_path / "a.zip") as (damaged, whole):
        assert whole.read() == b"second"
        with pytest.raises(DataError, match="damaged"):
            damaged.read()


def test_text_in_a_spreadsheet_never_runs():
    row = ["=1+1", "@a", "-2+A1", "-1.5", "007", "-", 4.5]
    written = parse_table(csv_bytes([row]), "").rows[0].cells
    assert written == ["'=1+1", "'@a", "'-2+A1", "-1.5", "007", "-", "4.5"]
    book = xlsx_bytes([row, row])
    assert parse_table(book, "").rows[1].cells == list(map(str, row))
    assert b"<f>" not in zipfile.ZipFile(io.BytesIO(book)).read("xl/worksheets/sheet1.xml")
