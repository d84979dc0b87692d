"""Keeping a visitor's settings and the URL in step."""

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from gdviz import settings
from gdviz.paths import ROOT
from gdviz.server import visitors
from gdviz.server.visitors import Visitor


def page_file(page: str) -> str:
    """The script of a page."""
    return str(ROOT / "pages" / f"{page.replace('-', '_')}.py")


def current_visitor() -> Visitor:
    """This tab's visitor. Streamlit's session holds only the token, so it never keeps an upload alive."""
    if visitor := visitors.find(st.session_state.get("token")):
        return visitor
    context = get_script_run_ctx()
    visitor = visitors.admit(context.session_id if context else "", st.context.cookies.get(visitors.BROWSER_COOKIE))
    st.session_state.update(token=visitor.token, url=None, acted=False)
    return visitor


def acted() -> None:
    """Note that this rerun comes from a control, so the URL that came with it may be out of date."""
    st.session_state["acted"] = True


def arrive(page: str) -> Visitor:
    """Settle what a page shows: what the controls last set or, after any other navigation, what the URL says."""
    visitor, state = current_visitor(), st.session_state
    url = st.query_params.to_dict()
    unmoved = state["url"] == (page, url)
    if visitor.page and (state["acted"] or unmoved):
        state["acted"] = False
        if visitor.page != page:  # A lesson has moved on to another page.
            link = settings.for_link(visitor.page, visitor.state()[1])
            state["url"] = visitor.page, link
            st.switch_page(page_file(visitor.page), query_params=link)
    else:
        query, state["refused"] = settings.load(page, url)
        state["typed"] = {}
        visitor.open(page, query) if url else visitor.resume(page)
    link = settings.for_link(page, visitor.state()[1])
    state["url"] = page, link
    if link != url:
        st.query_params.from_dict(link)
    return visitor
