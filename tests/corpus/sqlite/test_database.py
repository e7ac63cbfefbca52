import errno
import os
import sqlite3
from contextlib import closing

import pytest

from corpus.errors import InputError
from corpus.sqlite.database import Database


class Notes(Database):
    KIND = "notebook"
    APPLICATION_ID = 7
    FORMAT = 1
    SCHEMA = "-- a comment; with a semicolon\nCREATE TABLE notes (text TEXT DEFAULT ';')"
    IF_UNWRITABLE = "Set notes.path."


class NewNotes(Notes):
    FORMAT = 3
    SCHEMA = "CREATE TABLE notes (text TEXT, size INTEGER)"
    MIGRATIONS = {  # noqa: RUF012
        2: "ALTER TABLE notes ADD size INTEGER",
        3: "UPDATE notes SET size = length(text);",
    }


@pytest.fixture
def path(tmp_path):
    with Notes(tmp_path / "notes.sqlite") as notes, notes.transaction() as db:
        db.executemany("INSERT INTO notes VALUES (?)", [("a secret",)] * 5000)
    return notes.path


def test_a_file_is_private_and_keeps_its_key_and_values(path):
    with Notes(path) as notes:
        notes.put("colour", ["red"])
        digest = notes.hash("a")
    with Notes(path) as notes, Notes(path.with_name("other")) as other:
        assert (notes.get("colour"), notes.get("size")) == (["red"], None)
        assert notes.hash("a") == digest != other.hash("a")
    assert path.stat().st_mode & 0o777 == 0o600


def test_migrations_run_in_order_once_and_an_older_reader_is_refused(path):
    for _ in range(2):
        with NewNotes(path) as notes:
            assert notes.column("SELECT DISTINCT size FROM notes") == [8]
    with pytest.raises(InputError, match="notebook of format 3"):
        Notes(path)


def test_a_migration_that_fails_changes_nothing(path, monkeypatch):
    monkeypatch.setitem(NewNotes.MIGRATIONS, 3, "UPDATE nothing SET size = 1")
    before = path.read_bytes()
    with pytest.raises(sqlite3.OperationalError):
        NewNotes(path)
    assert path.read_bytes() == before


def test_another_programs_database_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "theirs")) as db:
        db.execute("CREATE TABLE theirs (x)")
    with pytest.raises(InputError, match="not a crowdveil notebook"):
        Notes(tmp_path / "theirs")


@pytest.mark.parametrize("read", [list, lambda rows: rows.fetchall()])
@pytest.mark.parametrize("half", [0, 1])
def test_a_half_zeroed_file_is_named_whenever_the_damage_is_met(path, half, read):
    data = bytearray(path.read_bytes())
    middle = len(data) // 2
    data[half * middle : (half + 1) * middle] = bytes(middle)
    path.write_bytes(data)
    with pytest.raises(InputError, match=r"notes\.sqlite is damaged.*backup"), Notes(path) as notes:
        read(notes.db.execute("SELECT * FROM notes"))
    assert path.read_bytes() == data


def test_a_verified_file_is_refused_before_any_query(path, monkeypatch):
    path.write_bytes(path.read_bytes()[:-4096] + bytes(4096))
    Notes(path).close()
    monkeypatch.setattr(Notes, "VERIFY", True)
    with pytest.raises(InputError, match="damaged"):
        Notes(path)


def test_a_garbled_cell_is_not_quoted(path):
    path.write_bytes(path.read_bytes().replace(b"a secret", b"\xff secret"))
    with Notes(path) as notes, pytest.raises(InputError, match="damaged") as caught:
        notes.column("SELECT text FROM notes")
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(
    ("pragma", "message"), [("max_page_count = 1", "full.*Free"), ("query_only = 1", "notes.path")]
)
def test_a_write_that_fails_gives_the_remedy_and_loses_nothing(path, pragma, message):
    with Notes(path) as notes:
        notes.db.execute(f"PRAGMA {pragma}")
        with pytest.raises(InputError, match=rf"notes\.sqlite.*{message}"), notes.transaction():
            notes.db.execute("INSERT INTO notes SELECT * FROM notes")
        assert notes.column("SELECT count(*) FROM notes") == [5000]


@pytest.mark.parametrize(("code", "message"), [(errno.EROFS, "notes.path"), (errno.ENOSPC, "Free")])
def test_a_file_that_cannot_be_made(tmp_path, monkeypatch, code, message):
    def refuse(*_):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(os, "open", refuse)
    with pytest.raises(InputError, match=rf"new\.sqlite.*{message}"):
        Notes(tmp_path / "new.sqlite")
