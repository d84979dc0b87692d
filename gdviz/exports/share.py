"""A link to what is on screen, with its QR code and a snippet that embeds it."""

import base64
import re
import zlib
from html import escape
from typing import Any
from urllib.parse import urlsplit

from gdviz.checks import InputError
from gdviz.i18n import _
from gdviz.page_parts.page import Page
from gdviz.page_parts.uploads import Upload
from gdviz.settings.data_settings import FILE
from gdviz.settings.run_settings import PRESENT
from gdviz.settings.setting import Settings

LOCAL_HOSTS = ("localhost", "127.0.0.1", "::1")
MOST_ROWS, MOST_KILOBYTES = 200, 12  # Of a table in a link, packed. Mail programs cut links much longer than that.
_EMBED = '<iframe src="{link}" title="{title}" width="100%" height="600" style="border: 0" allowfullscreen></iframe>'
_published: list[str] = []


def use_published(url: str) -> None:
    """From here on, links lead to the published copy at this address."""
    if not re.fullmatch(r"https?://[^\s/?#]\S*", url):
        raise InputError(_("--share-url must be the published copy's address, starting with https:// or http://."))
    _published[:] = [url.partition("#")[0] + "#"]


def shared(base: str, page: Page, settings: Settings, more: str, own: Upload | None, carry: bool) -> dict[str, Any]:
    """The link, its code as an image's address, the snippet, and what its sender should know.

    `more` is added to the link's query. `own` is the sender's file, if the run is on one.
    The link holds it only when asked to `carry` it.
    """
    import segno

    base, table = (*_published, base)[0], _packed(own, settings) if own else ""
    # It stands after a #, so no server is sent it. A published copy's address is there already.
    carried = f"{'&' if '#' in base else '#'}table={table}" if table and carry else ""
    views = settings, settings.with_values({PRESENT.name: True})  # An embedded player fills its frame.
    link, alone = (base + "&".join(filter(None, [page.address(one), more])) + carried for one in views)
    notes = _about_the_file(settings[FILE], bool(table), carry) if own else []
    too_long = _("“{label}” is too long for a link, and is left out of this one.")
    notes += [too_long.format(label=settings.declared[name].shown_label) for name in page.unlinked(settings)]
    try:
        code = segno.make(link, error="l", micro=False).svg_data_uri(scale=8, border=3, light="white")
    except segno.DataOverflowError:
        code, notes = "", [*notes, _("This link is too long for a QR code.")]
    if _is_local(base):
        notes.append(
            _("This address works only on this computer. Put the copy on a web host to share it.")
            if "#" in base
            else _("This address works only on this computer. Start with gdviz --classroom to let others in.")
        )
    embed = _EMBED.format(link=escape(alone), title=escape(_(page.title)))
    return {"link": link, "qr": code, "embed": embed, "notes": notes, "offer": table and _("Put the table in the link")}


def _packed(upload: Upload, settings: Settings) -> str:
    """The file's own bytes, so that it is read as it was here. Nothing if it is too large. address.js unpacks it."""
    try:
        if upload.table(settings).rows > MOST_ROWS:
            return ""
    except InputError:
        return ""
    packed = zlib.compress(upload.raw, 9)
    return base64.urlsafe_b64encode(packed).decode().rstrip("=") if len(packed) <= 1000 * MOST_KILOBYTES else ""


def _about_the_file(file: str, fits: bool, carry: bool) -> list[str]:
    if fits and carry:
        sentence = _("This link holds all of “{file}”, every column and sheet. Anyone with the link can read it.")
        return [sentence.format(file=file)]
    sentence = _("Only a table of up to {rows} rows, which packs into {kilobytes} kB, can go in a link.")
    limit = sentence.format(rows=MOST_ROWS, kilobytes=MOST_KILOBYTES)
    missing = _("This link does not hold your data. Send the file “{file}” with it.").format(file=file)
    return [missing] if fits else [missing, limit]


def _is_local(base: str) -> bool:
    try:
        return base.startswith("file:") or urlsplit(base).hostname in LOCAL_HOSTS
    except ValueError:
        return False
