"""What a page script calls. A rerun keeps no state: it draws what the address says, which the player has written."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

import streamlit as st

from gdviz.analysis.run import Run
from gdviz.checks import InputError
from gdviz.course import view
from gdviz.course.lessons import with_lesson_files
from gdviz.course.state import CourseState, act
from gdviz.exports.share import LOCAL_HOSTS
from gdviz.hosts.streamlit import assets, internals, priority, upload_store, widgets
from gdviz.page_parts.blocks import Controls, Maths
from gdviz.page_parts.page import Page
from gdviz.page_parts.run_set import RunSet, run_all
from gdviz.page_parts.uploads import Uploads
from gdviz.protocol import Slice, UnfinishedError

_PASSED_ON = 5  # A rerun may be cut short before the player hears of it, so each repeats the last few actions.
_LOADER = """
const ready = Promise.all([
  import(new URL("%shost.js", location.href)),
  window.Plotly ?? new Promise((resolve) => document.getElementById("gd-plotly").addEventListener("load", resolve)),
]);
export default async (component) => (await ready)[0].mount(component);
"""


@dataclass(frozen=True)
class Visit:
    """The state that this rerun draws, and the tab's files."""

    state: CourseState
    uploads: Uploads


def read_settings(page: Page) -> Visit:
    """The settings in the address, with the change that a widget has just asked for."""
    memory = st.session_state
    memory["secret"] = memory.get("player", {}).get("secret") or memory.get("secret")
    uploads = with_lesson_files(upload_store.uploads_of(memory["secret"]))
    state = act(CourseState(), {"kind": "open", "address": f"/{page.name}?{internals.raw_query()}"}, uploads).state
    if asked := widgets.take_request():
        action = asked.action | {"on": state.inner.stamp}
        outcome = act(state, action, uploads)
        if outcome.refusal:
            widgets.refuse(asked, outcome.refusal)
        else:
            earlier = memory.get("actions", [])[1 - _PASSED_ON :]
            memory["actions"] = [*earlier, {"id": secrets.token_hex(4), "action": action}]
        state = outcome.state
    return Visit(state, uploads)


def run_for_tables(visit: Visit) -> tuple[RunSet | None, Sequence[Run] | None]:
    """What the sidebar and the tables are made from. Long runs are left to the player, and are None."""
    run_set, brief = None, Slice(seconds=0.05)
    try:
        run_set = visit.state.inner.runs(visit.uploads, brief)
        return run_set, run_all(run_set.configs, brief)
    except InputError:  # The player says why.
        return None, []
    except UnfinishedError:
        return run_set, None


def show_player(visit: Visit, rerun_later: bool = False) -> None:
    """Give the player its place on the page. It asks `gdviz.protocol` for its own picture, without a rerun."""
    memory = st.session_state
    data = {"page": visit.state.inner.page.name, "unfinished": rerun_later, "shareBase": _share_base()}
    data |= {"secret": memory["secret"], "actions": memory.get("actions", [])}
    component = st.components.v2.component("gdviz_player", js=_LOADER % assets.folder(), isolate_styles=False)
    with internals.on_every_page():  # Or the picture would blink, and lose the keys that were typed meanwhile.
        component(key="player", data=data, on_secret_change=lambda: None)  # Only a value with a callback is passed on.


def _share_base() -> Any:
    """In a classroom, "localhost" gives way to an address that phones can reach."""
    here, public = urlsplit(st.context.url or ""), st.get_option("browser.serverAddress")
    if here.hostname not in LOCAL_HOSTS or public in LOCAL_HOSTS:
        return None
    there = here._replace(netloc=f"{public}:{here.port or 80}", path=st.get_option("server.baseUrlPath"))
    return there.geturl().rstrip("/")


def show_sidebar(visit: Visit, run_set: RunSet | None) -> None:
    """The settings that are not in the player."""
    for group in view.sidebar(visit.state, run_set):
        with st.sidebar:
            st.subheader(group.heading, anchor=False)
            for control in group.controls:
                priority.give_way()
                widgets.show(control)


def show_tables(visit: Visit, run_set: RunSet | None = None, runs: Sequence[Run] | None = None) -> None:
    """What stands under the player. Text goes in as HTML, since Streamlit's own would read a name as Markdown."""
    for block in view.beneath(visit.state, visit.uploads, run_set, runs or []):
        priority.give_way()
        if isinstance(block, Maths):
            st.markdown(" &emsp; ".join(f"${line}$" for line in block.lines))
        elif isinstance(block, Controls):
            with st.container(horizontal=True):
                for control in block.controls:
                    widgets.show(control, width=180 if len(block.controls) > 1 else 340)
        else:
            st.html(block.html())
