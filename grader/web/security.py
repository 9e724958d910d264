"""What guards every request and response, whoever it is for: the Host, and the headers."""

import re
import socket
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Response, request

from grader.web.site import Site, current_site

EVERY_ADDRESS = ("0.0.0.0", "::", "")

_LOCAL_URL = re.compile(r"https?://(localhost|127\.[\d.]+|\[::1\])(:\d+)?(/.*)?", re.IGNORECASE)
_COMMON = "default-src 'none'; base-uri 'none'"
# Our own pages, whose styles and scripts are our own static files.
STRICT_POLICY = (
    f"{_COMMON}; style-src 'self'; script-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "frame-src 'self'; form-action 'self'; frame-ancestors 'none'"
)
# A student's page is one file, so that it still works once it has been saved.
SHEET_POLICY = (
    f"{_COMMON}; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:; "
    "form-action 'self'; frame-ancestors 'none'"
)
# Shown to staff, but made from a template or a file that may be anybody's: nothing in it runs.
SANDBOX_POLICY = (
    f"{_COMMON}; style-src 'unsafe-inline'; img-src data:; form-action 'none'; "
    "frame-ancestors 'self'; sandbox allow-same-origin"
)

_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": STRICT_POLICY,
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex, nofollow",
}


def add_headers(response: Response) -> Response:
    """A view may have set any of these otherwise."""
    for name, value in _HEADERS.items():
        response.headers.setdefault(name, value)
    if response.headers["Content-Security-Policy"] == STRICT_POLICY:
        # A script in an assignment's own template could otherwise open a staff page and read it.
        response.headers["Cross-Origin-Opener-Policy"] = "same-origin"
    return response


def refuse_foreign_host() -> Response | None:
    """Another site can point a name of its own at this server, and then read what it serves."""
    if is_own_host(current_site(), request.headers.get("Host", "")):
        return None
    message = "This server does not answer to that name. Whoever runs it can name it with --url.\n"
    return Response(message, 400, mimetype="text/plain")


def is_own_host(site: Site, header: str) -> bool:
    """Whether a Host header is a loopback name, the bound address or the public address's host."""
    try:
        host = urlsplit(f"//{header}").hostname
    except ValueError:
        return False
    if not host or "@" in header:
        return False
    host = host.removesuffix(".")
    everywhere = site.bound in EVERY_ADDRESS
    if host in ("localhost", site.bound.lower(), _ascii(urlsplit(site.url).hostname or "")):
        return True
    try:
        return ip_address(host).is_loopback or everywhere
    except ValueError:
        return everywhere and host == socket.gethostname().lower()


def is_local_url(url: str) -> bool:
    """Whether only this computer can follow it."""
    return bool(_LOCAL_URL.fullmatch(url))


def exposure_warnings(*urls: str | None) -> list[str]:
    """What to say wherever secret links that start with these addresses are given out."""
    if any(url and url.lower().startswith("http:") and not is_local_url(url) for url in urls):
        return [
            "Without HTTPS, others on the network can read personal links, and act as their "
            "holders. Send none until the server is behind HTTPS, with that address as --url."
        ]
    return []


def _ascii(host: str) -> str:
    """A name as a browser sends it."""
    return host.removesuffix(".").encode("idna").decode()
