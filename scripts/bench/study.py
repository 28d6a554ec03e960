"""Times the dashboard and the export with 300 and then 3,000 finished participants."""

import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from drizzle.match.telemetry import Measurements
from study_app import create_app
from study_app.design.compiling.studyfile import load_plan
from study_app.design.statuses import AttemptStatus, Kind, ParticipantStatus, SessionStatus
from study_app.results.formats.registry import FORMATS
from study_app.results.tables import Tables
from study_app.storage.database import Database
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Answer, Attempt, Match, Participant, Party, Session
from study_app.workflow.experimenter import password
from study_app.workflow.people import enrolment


def add_finished(database: Database, numbers: range) -> None:
    plan = load_plan(database.folder)
    study = plan.study
    people = [enrolment.enrol(database, study, str(number)) for number in numbers]
    measured = dict.fromkeys(Measurements.__struct_fields__, 1)
    with database.write() as tx:
        for person in (tx.get_one(Participant, each) for each in people):
            person.status = ParticipantStatus.FINISHED
            person.party = Party(seed="", sequence=person.number % 10)
            for position, condition in enumerate(plan.conditions, 1):
                attempt = Attempt(
                    number=1,
                    retry=0,
                    match=Match(seed=0),
                    seat=1,
                    ticket="",
                    status=AttemptStatus.COMPLETED,
                    treatment=plan.treatment(condition),
                    measurements=measured,
                )
                tx.add(
                    Session(
                        participant=person,
                        position=position,
                        condition=condition,
                        status=SessionStatus.DONE,
                        attempts=[attempt],
                    )
                )
                tx.add_all(
                    Answer(participant_id=person.id, position=position, question=each.name, value=3)
                    for each in study.questions["session"]
                )
            tx.flush()


def median_ms(action: Callable[[], object], times: int) -> float:
    def once() -> float:
        began = time.perf_counter()
        action()
        return (time.perf_counter() - began) * 1000

    return statistics.median(once() for _ in range(times))


def main() -> None:
    with tempfile.TemporaryDirectory() as path, Database(StudyFolder(Path(path))) as database:
        app = create_app(path)
        app.config["WTF_CSRF_ENABLED"] = False
        client = app.test_client()
        client.post("/dashboard/login", data={"password": password.make(database, replace=True)})

        def dashboard() -> None:
            assert "P300" in client.get("/dashboard").text

        def export() -> None:
            with database.read() as tx:
                FORMATS["csv"].write(Tables(tx, database.folder, Kind.REAL))

        for numbers in (range(300), range(300, 3000)):
            add_finished(database, numbers)
            print(
                f"{numbers.stop} participants: dashboard {median_ms(dashboard, 9):.0f} ms, "
                f"CSV export {median_ms(export, 3):.0f} ms"
            )
        app.extensions["study"].close()


if __name__ == "__main__":
    main()
