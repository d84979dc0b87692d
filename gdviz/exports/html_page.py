"""The player inside one HTML file, with Plotly and a scene, so that it needs no network."""

import json
import re
from html import escape
from pathlib import Path
from typing import Any

from gdviz.folders import PLAYER, of_package
from gdviz.i18n import _, language

_IMPORT = re.compile(r'^import (?:(\{[^}]*\}) from )?"(?:\./|gdviz/)([\w.-]+)";', re.MULTILINE)
_EXPORT = re.compile(r"^export (?=(?:const|class|(?:async )?function\*?) (\w+))", re.MULTILINE)
_PAGE = """<!doctype html>
<html lang="{language}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · gdviz</title>
<link rel="icon" href="data:,">
<style>{css}</style>
<script>{plotly}</script>
<script type="application/json" id="scene">{scene}</script>
<body class="gd-standalone">
<script>"use strict";
{player}</script>
<footer style="padding: 0 0.8em; font-size: 0.85em">{credit}</footer>
</html>
"""


def plotly_js() -> bytes:
    """The installed Plotly's own plotly.js."""
    return (of_package("plotly") / "package_data" / "plotly.min.js").read_bytes()


def standalone_html(title: str, replies: dict[str, Any], first: str, credit: str = "") -> str:
    """The page, given the reply for each run in focus, the name of the first, and the data's credit as HTML."""
    return _PAGE.format(
        language=language.get().replace("_", "-"),
        title=escape(_(title)),
        credit=credit,
        css=(PLAYER / "player.css").read_text(encoding="utf-8"),
        player=bundle("standalone.js", PLAYER),
        plotly=inline(plotly_js().decode()),
        scene=script_json({"replies": replies, "first": first}),
    )


def bundle(entry: str, *folders: Path) -> str:
    """The module called `entry` and all that it imports from these folders, each in a scope of its own.

    A module imports by name, exports only declarations, and is in no circle of imports.
    The result can stand in a page, since a course site's security policy may allow no other script.
    """
    paths = {path.name: path for folder in folders for path in folder.glob("*.js")}
    scopes: dict[str, str] = {}

    def link(found: re.Match[str]) -> str:
        add(found[2])
        return f'const {found[1].replace(" as ", ": ")} = modules["{found[2]}"];' if found[1] else ""

    def add(name: str) -> None:
        if name not in scopes:
            source = _IMPORT.sub(link, paths[name].read_text(encoding="utf-8"))
            body, exported = _EXPORT.sub("", source), ", ".join(_EXPORT.findall(source))
            scopes[name] = f'modules["{name}"] = (() => {{\n{body}return {{ {exported} }};\n}})();\n'

    add(entry)
    return inline(f"const modules = {{}};\n{''.join(scopes.values())}")


def inline(script: str) -> str:
    """A script that can stand between <script> tags."""
    return re.sub(r"<(?=/script|!--)", r"\\x3c", script)  # HTML would take these for markup, even in a string.


def script_json(value: object) -> str:
    """JSON that can stand between <script> tags."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")
