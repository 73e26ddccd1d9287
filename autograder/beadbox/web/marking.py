"""The marking page's server. It accepts only requests from this computer that contain its secret token."""

import contextlib
import secrets
import socketserver
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from urllib.parse import urlsplit

import msgspec

from beadbox.core.course import Course
from beadbox.core.errors import BeadboxError
from beadbox.services.log import log_errors
from beadbox.services.override import TaskEdit, create_marking_page, save_edit
from beadbox.services.refresh import refresh_course

MAX_REQUEST_BYTES = 100_000


class MarkingServer(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, course: Course, lesson: str, class_name: str = "") -> None:
        self.root, self.lesson, self.class_name = course.root, lesson, class_name
        self.token = secrets.token_hex(24)  # hexadecimal, so that the log redacts it
        self.needs_refresh = threading.Event()
        self.create_page()  # raises any error in the terminal, before a browser opens
        super().__init__(("127.0.0.1", 0), MarkingHandler)
        self.host = f"127.0.0.1:{self.server_address[1]}"
        self.url = f"http://{self.host}/{self.token}/"

    @property
    def course(self) -> Course:
        """A new object for each use, because it caches settings that the teacher may edit meanwhile."""
        return Course(self.root)

    def create_page(self, task_index: str = "") -> str:
        return create_marking_page(self.course, self.lesson, task_index, self.class_name)

    def service_actions(self) -> None:
        """Refresh the pages between requests. If another command holds the lock, the next call retries."""
        if self.needs_refresh.is_set():
            with contextlib.suppress(BeadboxError, OSError):
                self.refresh_pages()

    def refresh_pages(self) -> None:
        self.needs_refresh.clear()
        try:
            refresh_course(self.course, self.lesson)
        except BaseException:
            self.needs_refresh.set()
            raise


class MarkingHandler(BaseHTTPRequestHandler):
    server: MarkingServer
    timeout = 30

    def parse_request(self) -> bool:
        """Reject a request without the token. The Host check stops DNS rebinding by a web page."""
        if not super().parse_request():
            return False
        has_token = secrets.compare_digest(self.path.partition("?")[0].encode(), f"/{self.server.token}/".encode())
        if has_token and self.headers["Host"] == self.server.host:
            return True
        self._send_text(HTTPStatus.FORBIDDEN, "Open the address that `beadbox mark` printed.")
        return False

    def do_GET(self) -> None:
        try:
            with log_errors("showing the marking page"):
                page = self.server.create_page(urlsplit(self.path).query)
        except BeadboxError as error:
            self._send_text(HTTPStatus.SERVICE_UNAVAILABLE, str(error))
        else:
            self._send_text(HTTPStatus.OK, page, "text/html")

    def do_POST(self) -> None:
        try:
            if not 0 <= (size := int(self.headers.get("Content-Length", ""))) <= MAX_REQUEST_BYTES:
                message = f"That is too long: the limit is {MAX_REQUEST_BYTES} bytes."
                return self._send_text(HTTPStatus.CONTENT_TOO_LARGE, message)
            edit = msgspec.json.decode(self.rfile.read(size), type=TaskEdit)
            with log_errors("saving from the marking page"):
                save_edit(self.server.course, self.server.lesson, edit)
        except (BeadboxError, ValueError, msgspec.MsgspecError) as error:
            return self._send_text(HTTPStatus.BAD_REQUEST, str(error))
        self.server.needs_refresh.set()
        return self._send_text(HTTPStatus.OK, "Saved")

    def _send_text(self, status: HTTPStatus, text: str, content_type: str = "text/plain") -> None:
        content = text.encode(errors="replace")
        self.send_response(status)
        self.send_header("Content-Type", f"{content_type}; charset=utf-8")
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("Referrer-Policy", "no-referrer")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_: object) -> None:
        """Print no request lines in the teacher's terminal."""
