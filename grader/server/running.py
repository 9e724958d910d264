"""The app on waitress, with logs that hold no link, and links.csv kept up with the roster."""

import logging
import socket
import sys
from collections.abc import Callable
from threading import Event, Thread
from urllib.parse import urlsplit

from waitress import create_server

from grader.errors import GraderError, InstructorError
from grader.server.app import LOG, create_app
from grader.store.links import TOKEN, count_without_links
from grader.store.replies import LARGEST_REQUEST
from grader.workflows.classroom import Classroom
from grader.workflows.links import write_links

_SECONDS_BETWEEN_LOOKS = 1.0
# Under each system's usual limit on open sockets. Further connections wait their turn.
_CONNECTIONS = {"darwin": 200, "win32": 480}.get(sys.platform, 900)
_EVERY_ADDRESS = ("0.0.0.0", "::", "")


class Redacting(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return TOKEN.sub("[link]", super().format(record))


def run(
    classroom: Classroom,
    host: str,
    port: int,
    url: str | None,
    ready: Callable[[str, dict[str, str]], None],
) -> None:
    """Serve until interrupted. `ready` is given the address, and each holder's link."""
    _keep_links_out_of_logs()
    with _listener(host, port) as listener:
        name = socket.getfqdn() if host in _EVERY_ADDRESS else f"[{host}]" if ":" in host else host
        url = url or f"http://{name}:{listener.getsockname()[1]}"
        server = create_server(
            create_app(classroom),
            sockets=[listener],
            url_prefix=urlsplit(url).path,
            # They mostly wait for the disk, and all that are waiting share one commit.
            threads=32,
            connection_limit=_CONNECTIONS,
            asyncore_use_poll=True,
            # Browsers hold idle connections open, and each takes up a place.
            channel_timeout=15,
            cleanup_interval=5,
            # A little too much gets the app's own message; far too much is not even read.
            max_request_body_size=32 * LARGEST_REQUEST,
            max_request_header_size=LARGEST_REQUEST,
            ident="",
        )
        # Leaves the sending to waitress's loop, which spins for as long as a worker is doing it.
        server.adj.send_bytes = 1_000_000
        ready(url, write_links(classroom.path, url))
        stopped = Event()
        Thread(target=_keep_up, args=(classroom, url, stopped), daemon=True).start()
        try:
            server.run()
        finally:
            stopped.set()


def _listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InstructorError(
            f"cannot listen on {host}, port {port}: {cause}. Choose another --host or --port"
        ) from error


def _keep_up(classroom: Classroom, url: str, stopped: Event) -> None:
    """Give late joiners their links, and report a faulty edit as soon as it is saved."""
    behind, reported = False, ""
    while not stopped.wait(_SECONDS_BETWEEN_LOOKS):
        try:
            classroom.folder()
            with classroom.database() as database:
                behind = behind or count_without_links(database) > 0
            if behind:
                write_links(classroom.path, url)
            behind, reported = False, ""
        except (GraderError, OSError) as error:  # such as links.csv being open in Excel
            if str(error) != reported:
                LOG.warning("The links could not be brought up to date: %s", error)
            reported = str(error)


def _keep_links_out_of_logs() -> None:
    """waitress and Flask name the path when a request fails, and the path is the link."""
    handler = logging.StreamHandler()
    handler.setFormatter(Redacting("%(asctime)s %(message)s"))
    for logger in (logging.getLogger("waitress"), LOG):
        logger.handlers, logger.propagate = [handler], False
    # A queue at the due date is normal, and is not worth a line for each request.
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
