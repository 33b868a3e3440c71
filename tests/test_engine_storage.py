"""Every engine gives back what it was given."""

import pytest
from synthetic import (
    RANKINGS,
    assert_holds,
    assert_keeps_notes,
    assert_ranks_right,
    filled,
    make_documents,
)

from crisisrank.engines.opening import open_engine
from crisisrank.errors import CrisisrankError
from crisisrank.mappings.manifest import Manifest
from crisisrank.queries import Filters

DOCUMENTS = make_documents(60)


def test_writing_replacing_and_deleting(where):
    engine = filled(where, DOCUMENTS)
    other = open_engine(where)
    assert_holds(other, DOCUMENTS)
    newer = [new | {"id": old["id"]} for old, new in zip(DOCUMENTS[:20], make_documents(20, 9), strict=True)]
    gone = [document["id"] for document in DOCUMENTS[-10:]]
    engine.write(newer)
    assert sorted(engine.delete([*gone, "absent"])) == sorted(gone)
    assert engine.get(gone) == {}
    engine.refresh()
    assert_holds(other, newer + DOCUMENTS[20:-10])
    for name in ("S and either", "terms"):
        assert_ranks_right(other, newer + DOCUMENTS[20:-10], RANKINGS[name], 100)


def test_an_empty_index(where):
    engine = filled(where, [])
    assert engine.write([]) == engine.get([]) == {}
    assert engine.delete([]) == []
    assert engine.statistics([]).frequencies == {}
    assert_holds(engine, [])
    for ranking in RANKINGS.values():
        assert engine.search(ranking, 5) == []


def test_unusual_ids(where):
    ids = ["a/b?c#d", "a b", 'q"\\', "007", "7", "1e3", "_all", "é", "\uffee", "😀", "x" * 512, "a"]
    documents = [document | {"id": id} for document, id in zip(DOCUMENTS, ids, strict=False)]
    engine = filled(where, documents)
    assert_holds(engine, documents)
    assert engine.delete(["a\0b"]) == []
    for id in ids:
        assert [document["id"] for document in engine.scan(Filters(ids=[id]))] == [id]
        assert engine.delete([id]) == [id]


def test_notes(where):
    assert_keeps_notes(filled(where, []))


def test_a_second_creation_changes_nothing(where):
    engine = filled(where, DOCUMENTS)
    first = engine.manifest()
    open_engine(where).create(Manifest("other", "2", 4, "none"))
    assert (engine.manifest(), engine.count()) == (first, len(DOCUMENTS))


def test_a_dropped_index_leaves_nothing_to_its_namesake(where):
    engine = filled(where, DOCUMENTS)
    engine.notes.put("kind", {"a": 1})
    engine.drop()
    assert engine.manifest() is None
    again = filled(where, DOCUMENTS[:3])
    assert again.notes.all("kind") == {}
    assert_holds(again, DOCUMENTS[:3])


def test_a_writer_does_not_bring_back_an_index_dropped_under_it(where):
    writer = filled(where, DOCUMENTS)
    open_engine(where).drop()
    with pytest.raises(CrisisrankError, match="has been deleted"):
        writer.write(DOCUMENTS)
    assert open_engine(where).manifest() is None


def test_a_newer_format_is_refused(where):
    open_engine(where).create(Manifest("other", "2", 4, "none", format=99))
    with pytest.raises(CrisisrankError, match="Upgrade crisisrank"):
        open_engine(where).manifest()


def test_an_alias_shares_the_notes_of_its_index(new_url):
    engine, alias = filled(new_url(), DOCUMENTS), new_url()
    engine.notes.put("kind", {"a": 1})
    engine.index.connection.request("PUT", f"{engine.index.path}/_alias/{alias.rsplit('/', 1)[1]}")
    assert open_engine(alias).notes.all("kind") == {"a": 1}
    assert_holds(open_engine(alias), DOCUMENTS)


def test_a_folder_copied_in_part_is_reported(tmp_path):
    filled(tmp_path, DOCUMENTS)
    column = tmp_path / "keys.column"
    column.write_bytes(column.read_bytes()[:64])
    with pytest.raises(CrisisrankError, match="folder is whole"):
        open_engine(tmp_path).search(RANKINGS["terms"], 5)
    with pytest.raises(CrisisrankError, match="shorter than it was"):
        open_engine(tmp_path).write(DOCUMENTS[:1])
