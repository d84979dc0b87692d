"""The player as a Streamlit component."""

import json

import streamlit as st

from gdviz.paths import PLAYER
from gdviz.scenes.figures import Json
from gdviz.server import assets
from gdviz.ui.session import acted

_MODULES = [path.name for path in sorted(PLAYER.glob("*.js")) if path.name != "standalone.js"]
# Fetches all of the player at once, then hands it each scene that a rerun brings.
_LOADER = """
const base = new URL("gdviz/assets/%s/", location.href);
const sheet = Object.assign(document.createElement("link"), { rel: "stylesheet", href: new URL("player.css", base) });
const ready = Promise.all([
  window.Plotly ?? new Promise((resolve) => document.getElementById("gd-plotly").addEventListener("load", resolve)),
  new Promise((resolve) => document.head.appendChild(sheet).addEventListener("load", resolve)),
  ...%s.map((name) => import(new URL(name, base))),
]).then(() => import(new URL("mount.js", base)));
export default async (component) => (await ready).mount(component, new URL("../../", base));
"""


def is_showing(token: str, version: int) -> bool:
    """Whether the player has already painted these settings, having had their scene from its route."""
    synced = st.session_state.get("player", {}).get("synced")
    return isinstance(synced, dict) and (synced.get("token"), synced.get("version")) == (token, version)


def show_player(scene: Json | None, token: str, version: int) -> None:
    """Mount the player. It asks for a rerun, by changing `synced`, after each change it makes through its route."""
    code = _LOADER % (assets.version(), json.dumps(_MODULES))
    component = st.components.v2.component("gdviz_player", js=code, isolate_styles=False)
    data = json.dumps({"scene": scene, "token": token, "version": version}, separators=(",", ":")).encode()
    component(key="player", data=data, on_synced_change=acted)
