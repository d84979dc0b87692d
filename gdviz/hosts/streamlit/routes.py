"""What the server answers before Streamlit sees it: the page, files, and the player's messages.

It is middleware, since a route of Streamlit's would know nothing of its base path or of its allowed hosts.
"""

import json
import re
from collections.abc import Awaitable, Callable
from typing import Any

import streamlit as st
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response, StreamingResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from gdviz import protocol
from gdviz.checks import InputError
from gdviz.hosts.streamlit import assets, internals, priority, upload_store
from gdviz.i18n import _, in_language
from gdviz.page_parts.uploads import Upload
from gdviz.pages.catalogue import page_named
from gdviz.tables import limits

_MAX_MESSAGE = 500_000
_SECRET_LENGTHS = range(16, 100)
_NO_STORE = {"Cache-Control": "no-store"}


class Routes:
    """Answers in the address's language, or else the browser's, and passes any other request on to Streamlit."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            request = Request(scope, receive)
            preferred = re.split("[,;]", request.headers.get("accept-language", ""))[0]
            with in_language(request.query_params.get("lang") or preferred):
                if response := await _respond(request):
                    await response(scope, receive, send)
                    return
        await self.app(scope, receive, send)


async def _respond(request: Request) -> Response | None:
    """None for what is Streamlit's to answer. Redirects are relative, so they hold behind any proxy."""
    base, path = "/".join(["", *filter(None, st.get_option("server.baseUrlPath").split("/"))]), request.scope["path"]
    query = f"?{request.url.query}" if request.url.query else ""
    if not path.startswith(f"{base}/"):
        relative = base.rpartition("/")[2] if path == base else base[1:]
        return RedirectResponse(f"./{relative}/{query}") if path in (base, "/") else None
    path = path.removeprefix(f"{base}/")
    if path.startswith(("static/", "gdviz/assets/")):
        missing = None if path.startswith("static/") else Response(status_code=404)
        return await run_in_threadpool(assets.asset, request, path) or missing
    if path.startswith(internals.OWN_PATHS):
        return None
    if not internals.is_host_allowed(request.headers.get("host")):
        message = _(
            "gdviz answers only to the host names that it is given, and “{host}” is not among them.\n"
            "Whoever runs it can add it: streamlit run app.py --server.allowedHosts {host}"
        )
        return PlainTextResponse(message.format(host=request.url.hostname), 403)
    if request.method == "POST" and path in _CALLS:
        return await _call(_CALLS[path], request)
    page = page_named(path.rstrip("/").rpartition("/")[2])
    if page and page.name == path:
        return assets.page()
    return RedirectResponse(f"./{'../' * path.count('/')}{f'{page.name}{query}' if page else ''}")


def _json(content: dict[str, Any], status: int = 200) -> Response:
    return Response(json.dumps(content, separators=(",", ":")), status, _NO_STORE, "application/json")


async def _call(call: Callable[[Request, str], Awaitable[Response]], request: Request) -> Response:
    """Another site's page cannot send the header with the tab's secret, since nothing here allows it to."""
    if len(secret := request.headers.get("x-gdviz-tab", "")) not in _SECRET_LENGTHS:
        return _json({"refusal": _("That message is not one that gdviz sends.")}, 403)
    try:
        return await call(request, secret)
    except InputError as error:  # A file too large is an answer for the player to show, not a failed request.
        return _json({"refusal": str(error)})
    except ClientDisconnect:
        return Response(status_code=400)


def _size(request: Request) -> int:
    """The request's Content-Length, which bounds what is read. Refuse a chunked request, or one without it."""
    if "transfer-encoding" in request.headers or not request.headers.get("content-length", "").isdecimal():
        raise InputError(_("That message is not one that gdviz sends."))
    return int(request.headers["content-length"])


async def _message(request: Request) -> dict[str, Any]:
    try:
        message = json.loads(await request.body()) if _size(request) <= _MAX_MESSAGE else None
    except (ValueError, RecursionError):
        message = None
    if not isinstance(message, dict):
        raise InputError(_("That message is not one that gdviz sends."))
    return message


async def _ask(request: Request, secret: str) -> Response:
    message = await _message(request)

    def answered() -> Response:
        with priority.turn(urgent=message.get("action") is not None, long=message.get("again") is True):
            return _json(protocol.answer(message, upload_store.uploads_of(secret), priority.Yielding(secret)))

    return await run_in_threadpool(answered)


async def _upload(request: Request, secret: str) -> Response:
    size = _size(request)
    try:
        limits.check_size(size)
        upload_store.reserve(size)
    except InputError:
        async for __ in request.stream():  # A browser shows no answer to a request that it could not finish sending.
            pass
        raise
    try:
        upload = await run_in_threadpool(Upload, await request.body())
        upload_store.put(secret, upload)
    finally:
        upload_store.release(size)
    return _json({"digest": upload.digest})


async def _export(request: Request, secret: str) -> Response:
    name, content = await run_in_threadpool(protocol.export, await _message(request), upload_store.uploads_of(secret))
    return StreamingResponse(content, 200, _NO_STORE | {"X-File-Name": name}, "application/octet-stream")


_CALLS = {"gdviz/ask": _ask, "gdviz/upload": _upload, "gdviz/export": _export}
