"""One site's backup is added to another's study."""

from study_app.design.joining.recruitment import RecruitLink
from study_app.storage.models import Base, Participant
from study_app.workflow.experimenter import changes
from study_app.workflow.merging.rows import RULES
from study_app.workflow.people import enrolment, moving
from study_app.workflow.people.withdrawal import withdraw
from study_app.workflow.playing import matches
from tests.study_app.workflow.test_erasure import holding
from tests.support.studies import stored


def id_of(laptop, code):
    return next(each.id for each in stored(laptop.folder, Participant) if each.code == code)


def test_every_table_has_a_rule_and_every_id_is_a_known_reference():
    assert RULES.keys() == Base.metadata.tables.keys()
    columns = (column for table in Base.metadata.tables.values() for column in table.columns)
    loose = [each.name for each in columns if each.name.endswith("_id") and not each.foreign_keys]
    assert loose == ["recruitment_id"]


def test_a_copied_folder_becomes_a_second_site_and_comes_back_whole(laptop):
    a = laptop("", factors="latency_ms = [0, 1, 2, 3]")
    a.enrols("early", games=0)
    a.database.close()
    b, a = (laptop(site, copy_of=a, factors="latency_ms = [0, 1, 2, 3]") for site in "ba")
    a.enrols("ann", 1, link=RecruitLink("same", {}))
    bob = b.enrols("bob", 1, link=RecruitLink("SAME", {}))
    enrolment.decline(b.database, "doubter")
    matches.request(b.database, bob, 2)
    first = b.backup()

    said = a.merges(first)
    assert "Added 1 real participant: B-P002." in said and "1 declined consent" in said
    assert "recruitment id same belongs to A-P002, B-P002" in said
    assert a.column("site") == {"P001": "", "A-P002": "a", "B-P002": "b"}
    people = stored(a.folder, Participant)
    assert len({each.party.seed for each in people}) == len({e.sequence for e in people}) == 3
    assert matches.live_statuses(a.database) == {}
    own_code = moving.return_code(a.folder.secret_key(), people[2].id, people[2].consented_at)
    assert not moving.by_code(a.database, own_code, "another browser")

    b.plays(bob, 2, "bob again")
    b.enrols("doubter", 0)
    assert "Brought up to date: B-P002." in a.merges(b.backup())
    assert "had all of it already" in a.merges(first)
    b.merges(a.backup())
    assert a.table("attempts") == b.table("attempts") and a.files() == b.files()
    assert a.files()["B-P002/02-1/log.txt"] == b"bob again"
    assert stored(a.folder, enrolment.Decline) == []
    assert [each.code for each in stored(b.folder, Participant) if each.merged] == ["A-P002"]


def test_no_note_or_exclusion_is_lost_and_erasures_go_both_ways(laptop):
    a, b = laptop("a"), laptop("b")
    kept, there, here = (b.enrols(each, 1) for each in ("kept", "my-own-secret", "my-own-secret 2"))
    a.merges(old := b.backup())
    changes.write_notes(b.database, kept, "was late")
    changes.exclude(b.database, kept, "asleep")
    changes.write_notes(a.database, id_of(a, "B-P001"), "paid")
    withdraw(b.database, there)
    withdraw(a.database, id_of(a, "B-P003"))

    said = a.merges(b.backup())
    assert "as they were at that site: B-P002." in said and "still has their data: B-P003" in said
    assert f"erased data of B-P003, B-P002: The merged backup {old}" in said
    changes.exclude(a.database, id_of(a, "B-P001"), None)
    a.merges(old)
    b.merges(a.backup())
    for each in (a, b):
        rows = [(row["notes"], row["excluded"], row["erased"]) for row in each.table()]
        assert rows == [("paid\nwas late", "false", "false"), *[("", "false", "true")] * 2]
        assert holding(each.folder) == []
    assert stored(b.folder, Participant)[here - 1].erased
