"""gdviz. Start it with `gdviz` or `streamlit run app.py`."""

import streamlit as st

from gdviz.paths import PACKAGE
from gdviz.server import turns
from gdviz.server.lifespan import lifespan
from gdviz.server.routes import routes
from gdviz.settings import PAGES
from gdviz.ui.session import page_file

STYLE = f"<style>{(PACKAGE / 'ui' / 'style.css').read_text(encoding='utf-8')}</style>"


@turns.job()
def main() -> None:
    # An emoji icon is drawn in the browser; a Material one would be fetched from another host.
    st.set_page_config(page_icon="📉", layout="wide")
    st.html(STYLE)
    pages = [st.Page(page_file(name), title=title, url_path=name) for name, title in PAGES.items()]
    st.navigation([st.Page(page_file("home"), title="gdviz", default=True), *pages], position="top").run()


app = st.App(main, routes=routes(), lifespan=lifespan)
