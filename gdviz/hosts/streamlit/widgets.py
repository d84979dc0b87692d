"""Controls as Streamlit widgets. A change becomes an action, as it does in the player."""

import secrets
from dataclasses import dataclass
from typing import Any

import streamlit as st

from gdviz.page_parts.blocks import Action, Control, Paragraph, setting_to
from gdviz.settings.kinds import write


@dataclass(frozen=True)
class Request:
    """What was entered in a widget, and the action that it stands for."""

    name: str
    entered: Any
    action: Action


def take_request() -> Request | None:
    """The change that caused this rerun, if one did."""
    st.session_state.pop("refused", None)
    return st.session_state.pop("request", None)


def refuse(request: Request, reason: str) -> None:
    """A bad value stays in its box, with the reason under it."""
    st.session_state["refused"] = request, reason


def show(control: Control, width: Any = "stretch") -> None:
    name, kind = control["name"], control["kind"]
    titles = {option["value"]: option["label"] for option in control.get("options", [])}
    request, reason = st.session_state.get("refused", (None, ""))
    refused = request is not None and request.name == name
    value: Any = {
        "choices": control["value"].split(","),
        "switch": control["value"] == "1",
        "menu": control["value"] if control["value"] in titles else None,
    }.get(kind, request.entered if refused else control["value"])
    key = _key_showing(control, value)
    common: Any = {"key": key, "help": control["help"] or None, "on_change": _changed, "args": (control, key)}
    with st.container(width=width, gap=None, key=f"field-{name}"):
        if kind == "menu":
            index = list(titles).index(value) if value in titles else None
            st.selectbox(control["label"], list(titles), index, titles.__getitem__, **common)
        elif kind == "choices":
            st.multiselect(control["label"], list(titles), value, titles.__getitem__, **common)
        elif kind == "lines":
            st.text_area(control["label"], value, placeholder=control.get("placeholder"), **common)
        elif kind == "switch":
            st.toggle(control["label"], value, **common)
        else:
            st.text_input(control["label"], value, placeholder=control.get("placeholder"), autocomplete="off", **common)
        if refused:
            st.html(Paragraph(reason, "refusal").html())


def _key_showing(control: Control, value: Any) -> str:
    """A value that comes from elsewhere gets a new widget that starts with it.

    Told a new value, the old widget would go on sending its own until the browser had heard, and Streamlit would
    take that for the visitor changing it back.
    """
    shown, name = st.session_state.setdefault("shown", {}), control["name"]
    options = [option["label"] for option in control.get("options", [])]
    if name not in shown or (shown[name]["now"], shown[name]["options"]) != (value, options):
        shown[name] = {"key": f"setting-{name}-{secrets.token_hex(4)}", "now": value, "options": options}
    return str(shown[name]["key"])


def _changed(control: Control, key: str) -> None:
    entered, shown = st.session_state[key], st.session_state["shown"][control["name"]]
    if shown["key"] != key or shown["now"] == entered:
        return
    shown["now"] = entered
    chosen = (option["action"] for option in control.get("options", []) if option["value"] == entered)
    action = next(chosen, setting_to(control.get("also", {}) | {control["name"]: write(entered)}))
    st.session_state["request"] = Request(control["name"], entered, action)
