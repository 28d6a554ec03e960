"""Reads what attempts left on disk: their recordings, play logs and servers' events."""

from collections.abc import Iterable, Iterator
from operator import attrgetter

from drizzle.browser_games import NOT_PLAYED, PlayLog
from drizzle.errors import RecordingError
from drizzle.match import Recording
from study_app.design.kinds import kind_of
from study_app.results.columns import timelines
from study_app.results.columns.column import Source
from study_app.results.columns.impairment_columns import spike_events
from study_app.storage.folder import StudyFolder
from study_app.storage.models import Attempt
from study_app.workflow.playing.launch import folder_of, match_folder_of
from study_app.workflow.playing.server_events import server_events_of


class Logs:
    def __init__(self, folder: StudyFolder) -> None:
        self._folder = folder
        self.unreadable: set[str] = set()  # the folders whose files a table had to do without

    def recordings(self, sources: Iterable[Source]) -> Iterator[tuple[Source, Recording | PlayLog]]:
        """Those of the attempts that have a result. One that a withdrawal cut short has none."""
        for source in sources:
            attempt = source.attempt
            assert attempt
            if attempt.duration_s is None or attempt.end_reason == NOT_PLAYED:
                continue
            place = folder_of(self._folder, attempt)
            try:
                if log := kind_of(attempt.treatment).read_log(place):
                    yield source, log
            except (RecordingError, OSError):
                self.unreadable.add(str(place))

    def events_of(self, source: Source) -> list[timelines.EventRow]:
        attempt = source.attempt
        assert attempt
        recorded = (e for _, each in self.recordings([source]) for e in timelines.events_of(each))
        events = timelines.listed(recorded, attempt.treatment)
        events += self._servers_events(attempt)
        events += map(timelines.EventRow.of, spike_events(attempt))
        return sorted(events, key=attrgetter("time_s"))

    def _servers_events(self, attempt: Attempt) -> list[timelines.EventRow]:
        if attempt.duration_s is None or not kind_of(attempt.treatment).in_frame:
            return []
        try:
            events = server_events_of(self._folder, attempt)
        except RecordingError:
            self.unreadable.add(str(match_folder_of(self._folder, attempt)))
            return []
        return timelines.from_server(events, attempt.seat, attempt.treatment)
