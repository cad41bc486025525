"""Talking to an outside server: its address, bounded retries, and failures put into words."""

import contextlib
import html
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from time import sleep
from typing import Any, TypeVar

import requests
from urllib3.exceptions import HTTPError, InvalidHeader, LocationValueError, MaxRetryError
from urllib3.util import Retry, parse_url

from routing.errors import InputError, ServiceError, quoted
from routing.support.progress import notice, progress

T = TypeVar("T")

CONNECT_TIMEOUT_S = 5
READ_TIMEOUT_S = 60
RETRY_WAITS_S = (2, 10)
MAX_RETRY_AFTER_S = 60
RATE_LIMIT_WAIT_S = 30  # the public Overpass server blocks whoever comes back sooner
ERROR_PAGE_BYTES = 1 << 14

_BUSY_STATUSES = {408, 429, 500, 502, 503, 504}
_TOO_MANY_REQUESTS = 429
_OVERPASS_ERROR = re.compile(r"Error</strong>:(.*?)(?:</p>|$)", re.DOTALL)
_MAX_ERROR_CHARACTERS = 400
_BLOCK_BYTES = 1 << 16
_WORK_OFFLINE = "work offline from a local extract with --osm FILE (Router.from_file)"


class ReplyError(Exception):
    """A reply cannot be used. The message is the cause, which `WebService.call` puts in context."""


class TransientError(ReplyError):
    """A failure that may pass, so the request is worth repeating."""

    def __init__(self, cause: str, retry_after_s: float = 0) -> None:
        super().__init__(cause)
        self.retry_after_s = retry_after_s


class _UnreachableError(Exception):
    """No connection could be made. It is not retried, so that the user hears of it at once."""


@dataclass(frozen=True)
class WebService:
    """An outside service, whose server the user can replace by an environment variable."""

    name: str
    url_variable: str
    """The name of that variable."""
    default_url: str
    hint: str = "Try again later"
    """What to try first if the server's reply cannot be used."""

    @property
    def url(self) -> str:
        """The server's address, without a slash at the end."""
        url = os.environ.get(self.url_variable, "").strip() or self.default_url
        with contextlib.suppress(LocationValueError):
            parts = parse_url(url)
            if parts.scheme in ("http", "https") and parts.host:
                return url.rstrip("/")
        raise InputError(
            f"{self.url_variable} is {quoted(url)}, which is not a web address.",
            f"Unset it, or give one such as {self.default_url}.",
        )

    def call(self, task: str, attempt: Callable[[], T]) -> T:
        """Run `attempt`, which makes requests to this service, and repeat it if that may help.

        Args:
            task: What the requests are for, to complete "Cannot ..." in an error.
            attempt: Returns the result, or raises `ReplyError` if the reply cannot be used.

        Raises:
            ServiceError: The server cannot be reached, or no attempt succeeded.
        """
        server = f"{self.name} at {parse_url(self.url).netloc}"  # without any password
        try:
            return _retried(server, attempt)
        except _UnreachableError as error:
            raise ServiceError(
                f"Cannot {task}: no network connection to {server} ({error}).",
                f"Check the connection and {self.url_variable}, or {_WORK_OFFLINE}.",
            ) from None
        except ReplyError as error:
            raise ServiceError(
                f"Cannot {task}: {server} {error}.",
                f"{self.hint}, set {self.url_variable} to another server, or {_WORK_OFFLINE}.",
            ) from None


def user_agent() -> str:
    """The User-Agent that names this application, as the services' usage policies ask."""
    try:
        version = metadata.version("osm-routing")
    except metadata.PackageNotFoundError:  # run from a checkout
        version = "dev"
    return f"osm-routing/{version} (Python road router)"


def request(
    url: str, *, form: dict[str, str] | None = None, extra_wait_s: float = 0
) -> requests.Response:
    """GET a URL, or POST a form to it. The body is not yet read."""
    return requests.request(
        "POST" if form else "GET",
        url,
        data=form,
        headers={"User-Agent": user_agent()},
        timeout=(CONNECT_TIMEOUT_S, READ_TIMEOUT_S + extra_wait_s),
        hooks={"response": [_keep_form_on_redirect, _raise_for_status]},
        stream=True,
    )


def error_text(page: bytes) -> str:
    """What an error page of Overpass gives as the cause, or "" if this is no such page."""
    causes = _OVERPASS_ERROR.findall(page.decode(errors="replace"))
    return " ".join(html.unescape(" ".join(causes)).split())


def quoted_server_text(text: str) -> str:
    """A server's text, quoted for a message.

    `quoted` is too short for it: it would cut off the end, which is where Overpass says why.
    """
    return repr(text if len(text) <= _MAX_ERROR_CHARACTERS else text[:_MAX_ERROR_CHARACTERS] + "…")


def save(response: requests.Response, file: Path, description: str) -> None:
    """Write the body to a file, with a progress bar."""
    size_bytes = None if "Content-Encoding" in response.headers else response.raw.length_remaining
    with response, file.open("wb") as stream, progress(description, size_bytes) as advance:
        for block in response.iter_content(_BLOCK_BYTES):
            advance(stream.write(block))


def _raise_for_status(response: requests.Response, **_: Any) -> None:
    """For an error status, raise `ReplyError`, or `TransientError` if the server is just busy."""
    if response.ok:
        return
    cause = f"answered with HTTP status {response.status_code}"
    with response, contextlib.suppress(HTTPError, OSError):  # the status alone will do
        if text := error_text(response.raw.read(ERROR_PAGE_BYTES, decode_content=True)):
            cause += f" and said {quoted_server_text(text)}"
    if response.status_code not in _BUSY_STATUSES:
        raise ReplyError(cause)
    try:
        retry_after_s = Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    except (InvalidHeader, ValueError, OverflowError):
        retry_after_s = 0
    if response.status_code == _TOO_MANY_REQUESTS:
        retry_after_s = max(retry_after_s, RATE_LIMIT_WAIT_S)
    raise TransientError(f"is busy: it {cause}", retry_after_s)


def _keep_form_on_redirect(response: requests.Response, **_: Any) -> None:
    # After a 301 or 302, such as from http to https, requests would drop the form.
    if response.status_code in (301, 302):
        response.status_code = 307


def _retried(server: str, attempt: Callable[[], T]) -> T:
    """The result of `attempt`, which is repeated after a `TransientError` while waits remain."""
    # urllib3's Retry covers neither a body that breaks off nor an error sent with status 200.
    waits_s = iter(RETRY_WAITS_S)
    while True:
        try:
            with _translated_errors():
                return attempt()
        except TransientError as error:
            wait_s = next(waits_s, None)
            if error.retry_after_s > MAX_RETRY_AFTER_S:
                raise ReplyError(f"{error} and asks to wait {error.retry_after_s:.0f} s") from None
            if wait_s is None:
                cause = f"{error} ({len(RETRY_WAITS_S) + 1} attempts)"
                if error.retry_after_s:
                    cause += f", and must be left alone for {error.retry_after_s:.0f} s"
                raise ReplyError(cause) from None
            pause_s = max(wait_s, error.retry_after_s)
            notice(f"{server} {error}. Trying again in {pause_s:.0f} s.")
            sleep(pause_s)


@contextlib.contextmanager
def _translated_errors() -> Iterator[None]:
    """Turn the errors of the library requests into this module's, which say whether to retry."""
    try:
        yield
    except requests.ConnectionError as error:
        # requests wraps failures to connect in MaxRetryError, and later ones in other errors.
        if error.args and isinstance(error.args[0], MaxRetryError):
            raise _UnreachableError(_root_cause(error)) from None
        raise TransientError("broke off its reply") from None
    except requests.exceptions.ChunkedEncodingError:
        raise TransientError("broke off its reply") from None
    except requests.Timeout:
        raise ReplyError("did not answer in time") from None
    except (requests.RequestException, HTTPError) as error:
        raise ReplyError(f"sent a reply that cannot be used: {quoted(str(error))}") from None


def _root_cause(error: BaseException) -> str:
    """The words of the innermost error, such as "Connection refused"."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    return getattr(error, "strerror", None) or str(error)
