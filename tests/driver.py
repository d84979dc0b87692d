"""A tab with no browser: it holds the state and its files, and talks to `answer` through JSON as the player does."""

import base64
import json
from urllib.parse import parse_qsl, urlsplit

import numpy as np

from gdviz.course import view
from gdviz.course.state import CourseState
from gdviz.page_parts.blocks import TextTable
from gdviz.page_parts.run_set import build_runs, run_all
from gdviz.page_parts.uploads import Upload
from gdviz.pages.notebook import page_for
from gdviz.protocol import Slice, answer, export


def unpack(packed):
    values = np.frombuffer(base64.b64decode(packed["bdata"]), packed["dtype"])
    if "step" in packed:
        values = np.where(values == 65_535, np.nan, packed["low"] + packed["step"] * values)
    return values.reshape([int(size) for size in packed["shape"].split(",")])


def scene_of(*runs):
    """The scene that a notebook shows for these runs."""
    page = page_for(*runs)
    return Driver(f"/{page.name}").scene


class Driver:
    def __init__(self, address, file=None, lang="en"):
        self.uploads, self.reply, self.lang = {}, {"state": None, "stamp": None}, lang
        self.do(kind="open", address=address)
        if file:
            self.upload(file)

    def ask(self, ask, **more):
        message = json.loads(json.dumps({"ask": ask, "state": self.reply["state"], "lang": self.lang, **more}))
        return json.loads(json.dumps(answer(message, self.uploads, Slice(seconds=np.inf)), allow_nan=False))

    def do(self, **action):
        self.reply = self.ask("act", action={"on": self.reply["stamp"]} | action)
        return self

    def set(self, **changes):
        return self.do(kind="set", changes=changes)

    def upload(self, content, name="mine.csv"):
        upload = Upload(content)
        self.uploads[upload.digest] = upload
        return self.do(kind="file", digest=upload.digest, name=name, fresh=True)

    def cure(self):
        return self.do(**self.ask("fix")["fix"]["action"])

    def export(self, kind, **more):
        name, content = export({"state": self.reply["state"], "kind": kind, **more}, self.uploads)
        return name, b"".join(content)

    def __getattr__(self, name):
        """The parts of the last reply: scene, page, refusal, notices and failure."""
        return self.reply.get(name)

    @property
    def address(self):
        return self.reply["state"]["address"]

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.address).query))

    @property
    def run_set(self):
        return build_runs(self.now.inner.page, self.now.inner.settings, self.uploads)

    @property
    def now(self):
        return CourseState.unpacked(self.reply["state"])

    @property
    def runs(self):
        return run_all(self.run_set.configs)

    @property
    def run(self):
        return self.runs[self.run_set.in_focus]

    @property
    def blocks(self):
        run_set, runs = (None, []) if self.failure else (self.run_set, self.runs)
        return view.beneath(self.now, self.uploads, run_set, runs)

    def table(self, label):
        return next(block.rows for block in self.blocks if isinstance(block, TextTable) and block.label == label)

    def panel(self, name):
        return next(one for one in self.scene["panels"] if one["name"] == name)

    def marks(self, name, kind):
        """Each mark of a kind on a plot, still or moving, with its places as arrays."""
        panel = self.panel(name)
        tracks = self.scene["tracks"] | {"background": panel["background"]["columns"]}
        return [
            mark | {axis: unpack(tracks[mark["track"]][column]) for axis, column in mark["place"].items()}
            for mark in panel["background"]["marks"] + panel["marks"]
            if mark["kind"] == kind
        ]
