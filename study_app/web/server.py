"""Serves the pages on waitress, in this process and in any number of others that share its socket.

`Workers` starts each of the other processes by running this module.
"""

import contextlib
import gc
import logging
import socket
from collections.abc import Iterator
from pathlib import Path

from drizzle import DrizzleError
from drizzle.network import FEW_SOCKETS, allow_many_sockets
from drizzle.processes import Child, Done, Failure, Parent, Request, StoppedError
from study_app.orchestrator.keeper import Keeper, Placement
from study_app.storage.folder import StudyFolder
from study_app.web.app import build_app
from study_app.web.site import Reach, Site
from study_app.web.waitress_thread import WaitressThread

MAX_CONNECTIONS = 450 if FEW_SOCKETS else 2000


@contextlib.contextmanager
def serving(site: Site, sock: socket.socket) -> Iterator[None]:
    """Serves until the block ends. Only then may the socket and the site be closed."""
    site.open()
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    allow_many_sockets()
    server = WaitressThread(
        build_app(site), sock, max_connections=MAX_CONNECTIONS, behind_proxy=site.reach.behind_proxy
    )
    gc.freeze()  # Otherwise a full collection would scan every loaded module, and hold up a page.
    try:
        yield
    finally:
        server.stop()


class ServePages(Request, frozen=True):
    """The only request to another web process, which replies once it is serving."""

    folder: str
    placement: Placement
    reach: Reach


class Workers:
    """The other web processes."""

    def __init__(self, site: Site, sock: socket.socket, count: int) -> None:
        self._site, self._sock, self._count = site, sock, count
        self._children: list[Child] = []

    def ensure(self) -> None:
        """Start processes until there are enough, replacing any that have died."""
        for child in [each for each in self._children if not each.alive]:
            child.stop()
            self._children.remove(child)
        while len(self._children) < self._count:
            self._start()

    def stop(self) -> None:
        for child in self._children:
            child.dismiss()
        for child in self._children:
            child.stop()

    def _start(self) -> None:
        site = self._site
        self._children.append(child := Child("study_app.web.server", share=self._sock))
        child.ask(ServePages(str(site.folder.path), site.keeper.placement, site.reach), Done)


def main() -> None:
    parent = Parent(grace_s=1.5)
    try:
        sock, request = parent.shared_socket(), parent.expect(ServePages)
    except StoppedError:
        return
    folder = StudyFolder(Path(request.folder))
    keeper = Keeper(folder, request.placement)
    with contextlib.closing(Site(folder, keeper, request.reach)) as site:
        try:
            with serving(site, sock):
                parent.reply(request, Done())
                parent.gone.wait()
        except DrizzleError as error:
            parent.reply(request, Failure(str(error)))


if __name__ == "__main__":
    main()
