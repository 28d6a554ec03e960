from concurrent.futures import ThreadPoolExecutor

import pytest

from drizzle.network.transport.sockets import LOOPBACK, listen
from drizzle.processes import Child
from study_app.orchestrator import keeper


@pytest.mark.system
def test_a_start_that_fails_is_not_repeated_for_each_who_waited(folder, monkeypatch):
    started = []
    monkeypatch.setattr(keeper, "Child", lambda *how: started.append(how) or Child(*how))
    monkeypatch.setattr(keeper, "_RETRY_S", 600)
    with listen(LOOPBACK, 0) as taken, ThreadPoolExecutor(6) as pool:
        kept = keeper.Keeper(folder, keeper.Placement(port=taken.getsockname()[1]))
        errors = [each.exception() for each in [pool.submit(kept.ensure) for _ in range(12)]]
    assert ["already in use" in str(error) for error in errors] == [True] * 12
    assert len(started) == 1
