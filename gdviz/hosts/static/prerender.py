"""Replies made while publishing, so that each page and lesson plays before Python has started, or if it cannot."""

import base64
import json
import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from gdviz.course.lessons import course
from gdviz.course.slides import LESSON, read_position
from gdviz.hosts.static.worker import surroundings
from gdviz.page_parts.blocks import Action, setting_to
from gdviz.pages.catalogue import PAGES
from gdviz.protocol import Json, Slice, act_fully
from gdviz.scenes.plotly_parts import pack
from gdviz.settings.run_settings import PRESENT

_UNSEEN = 1e-6  # An error of this share of a number, and of the range of its array, is far less than a pixel.


def replies(store: Callable[[bytes], str]) -> str:
    """Save the replies, and return the name of their index. `store` saves a file and returns its name.

    In the index, `views` has each address with the file that holds its reply, scene and surroundings. `opens` has
    where an address leads, and `moves` where each action leads from each view: both as a position in `views`.
    """
    groups: dict[object, Json] = defaultdict(dict)  # The views of one lesson are much alike, and compress together.
    group_of: dict[str, object] = {}
    visited: list[Json] = []

    def store_json(value: object) -> str:
        return store(json.dumps(value, separators=(",", ":")).encode())

    def split_scene(scene: Json) -> Json:
        """Many scenes, and all languages, share the same arrays, so those are replaced by the names of files."""
        panels = [panel | {"background": split_background(panel.get("background"))} for panel in scene["panels"]]
        return scene | {"tracks": store_json(_shortened(scene["tracks"])), "panels": panels}

    def split_background(background: Json | None) -> Json | None:
        return background and background | {
            name: store_json(_shortened(background.get(name))) for name in ("columns", "traces")
        }

    def visit(before: Json, action: Action) -> int | None:
        if (reply := act_fully(before, action)).get("refusal"):
            return None
        if (address := reply["state"]["address"]) not in group_of:
            group_of[address] = group = read_position(address)[0][LESSON] or reply["page"]["name"]
            shown = reply | {"scene": reply.get("scene") and split_scene(reply["scene"])}
            groups[group][address] = {"reply": shown, "surroundings": surroundings(reply, Slice(seconds=math.inf))}
            visited.append(reply)
        return list(group_of).index(address)

    addresses = [f"/{page.name}" for page in PAGES] + [slide.address for slide in course()]
    opens = {address: visit({}, {"kind": "open", "address": address}) for address in addresses}
    # The list grows as it is gone through. Only the state is carried from one view to the next, as in a new tab.
    moves = [[[action, visit(reply, action)] for action in _moves(reply["page"])] for reply in visited]
    files = {group: store_json(views) for group, views in groups.items()}
    views = [(address, files[group]) for address, group in group_of.items()]
    return store_json({"views": views, "opens": opens, "moves": moves})


def _shortened(value: Any) -> Any:
    """The same JSON, with each array in single precision where no plot could show the difference."""
    if isinstance(value, list):
        return [_shortened(one) for one in value]
    if not isinstance(value, dict):
        return value
    if value.get("dtype") != "f8":  # A track's clock must stay equal to the timeline's.
        return {name: one if name == "clock" else _shortened(one) for name, one in value.items()}
    exact = np.frombuffer(base64.b64decode(value["bdata"]))
    with np.errstate(all="ignore"):
        spread = np.ptp(finite) if (finite := exact[np.isfinite(exact)]).size else 0
        shows = (abs(exact.astype("f4") - exact) > _UNSEEN * np.minimum(abs(exact), spread)).any()
    return value if shows else pack(exact, "f4") | {"shape": value["shape"]}


def _moves(page: Json) -> list[Action]:
    """What a visitor can do in a lesson without changing its run."""
    moves = [] if page["bare"] else [setting_to({PRESENT.name: "0" if page["present"] else "1"})]
    if lesson := page["lesson"]:
        moves += [{"kind": "turn", "by": -1}, {"kind": "turn", "by": 1}, *(one["action"] for one in lesson["choices"])]
    return moves
