"""The link to what is on screen, and its QR code."""

from urllib.parse import urlencode, urlsplit

import segno
import streamlit as st

from gdviz import settings
from gdviz.ui import text
from gdviz.ui.page import Page
from gdviz.ui.session import acted

_LOCAL = ("localhost", "127.0.0.1", "::1")


def link_to(page: Page) -> str:
    """The page's address. In a classroom, "localhost" gives way to an address that phones can reach."""
    here = urlsplit(st.context.url or "http://localhost:8501/")
    if here.hostname in _LOCAL and (public := st.get_option("browser.serverAddress")) not in _LOCAL:
        here = here._replace(netloc=f"{public}:{here.port or 80}")
    query = urlencode(settings.for_link(page.name, page.query), safe=",")
    return here._replace(path=f"{here.path.rstrip('/').rpartition('/')[0]}/{page.name}", query=query).geturl()


def share(page: Page) -> None:
    """The Share button."""
    if st.button("Share", icon=":material/qr_code:", on_click=acted):
        _dialog(link_to(page), page.values["file"] if page.applies("file") else "")


@st.dialog("Share this run", width="medium")
def _dialog(link: str, file: str) -> None:
    try:
        code = segno.make(link, error="l", micro=False).svg_data_uri(scale=8, border=3, light="white")
        st.html(f'<img class="gd-qr" alt="QR code of the link" src="{code}">')
    except segno.DataOverflowError:
        text.say("This link is too long for a QR code.")
    st.code(link, language=None)
    if file:
        text.say(f"A link cannot carry data. Send the file “{file}” with it.")
    if urlsplit(link).hostname in _LOCAL:
        text.say("This address works only on this computer. Start with gdviz --classroom to let others in.")
