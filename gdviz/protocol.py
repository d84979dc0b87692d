"""The messages between a player and Python. Every host passes its messages to `answer` as they are.

A message has the tab's `state`, the browser's `lang` and homework `records`, and an `ask`:

| Ask | With | The reply has |
|---|---|---|
| act | `action` (or none), `dragging`, `have`, `aspect` | `state`, `stamp`, `page`, `scene`, any `refusal` |
| fix | | `fix`, a button or None |
| step | `step` | `worked` |
| share | `base`, `carry` | `link`, `qr`, `embed`, `notes`, and any `offer` to carry the table |
| figure | `caption`, and any `plot`, `time` and `views` | `figure`, for Plotly to turn into an image |
| new_rows | `digest`, of a second file | `notices`: how many of its rows get a prediction, and why others do not |
| draft | a `part` of the visitor's lesson, or the `draft` | `part`, checked, or a file's `name`, `text` and `data` |
| touch | | Nothing: it only sees that the file in use is here |

Work is done in slices. A reply with `working`, the share done, asks for the message to be sent again; not doing so
cancels the work. A reply with `wants` asks for the file with that digest first, if it is among those `held`.
"""

import json
import math
import re
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gdviz import cache, checks
from gdviz.checks import InputError
from gdviz.course import drafts, view
from gdviz.course.lessons import with_lesson_files
from gdviz.course.state import CourseState, act
from gdviz.exports.html_page import standalone_html
from gdviz.exports.script import script_file
from gdviz.exports.share import shared
from gdviz.exports.steps import steps_csv
from gdviz.folders import PLAYER
from gdviz.i18n import ENGLISH, _, in_language, language, language_names
from gdviz.jobs import Progress, quietly
from gdviz.page_parts import gestures
from gdviz.page_parts.credits import credit_html
from gdviz.page_parts.fitted_model import FittedModel, model_of
from gdviz.page_parts.run_set import build_runs, picture_of, run_all
from gdviz.page_parts.uploads import Uploads
from gdviz.scenes.rescaling import rescaling_arrows
from gdviz.scenes.scene import shown_parameters
from gdviz.scenes.update_rule import worked_step
from gdviz.settings.links import write_query
from gdviz.settings.run_settings import FOCUS, PRESENT
from gdviz.state import Outcome, State

Json = dict[str, Any]
SLICE_SECONDS = 0.15  # Long enough for any ordinary run, and short enough for a new setting to cut in.
_MARKED_TEXT = re.compile(r'\b_\(\s*("(?:[^"\\]|\\.)*")')  # The string in a JavaScript call of `_`.


class UnfinishedError(Exception):
    """The slice is over. Its one argument is the share done."""


@dataclass
class Slice:
    """Progress that stops the work when its time is up. `owner` names the tab, whose next action cancels the work."""

    owner: str = ""
    seconds: float = SLICE_SECONDS
    began: float = field(default_factory=time.monotonic)

    def __call__(self, done: float) -> None:
        if time.monotonic() > self.began + self.seconds:
            raise UnfinishedError(done)


def translations(*host_folders: Path) -> Json:
    """The request's language, and the texts of the player's and a host's JavaScript in it, keyed by their English."""
    scripts = [path for folder in (PLAYER, *host_folders) for path in sorted(folder.glob("*.js"))]
    sources = [] if language.get() == ENGLISH else [path.read_text(encoding="utf-8") for path in scripts]
    texts = [json.loads(text) for source in sources for text in _MARKED_TEXT.findall(source)]
    return {"lang": language.get(), "names": language_names(), "words": {text: _(text) for text in texts}}


def answer(message: Mapping[str, Any], uploads: Uploads, progress: Slice | None = None) -> Json:
    """The reply to a message. A mistake in it is answered with a `refusal`, never raised."""
    progress, uploads = progress or Slice(), with_lesson_files(uploads)
    try:
        with in_language(message.get("lang")):
            now = CourseState.unpacked(message.get("state"), message.get("records"))
            ask = _ASKS[checks.one_of("ask", message.get("ask"), _ASKS)]
            return _request_for_file(now.inner, message, uploads) or ask(now, message, uploads, progress)
    except InputError as error:
        return {"refusal": str(error)}
    except UnfinishedError as unfinished:
        return {"working": unfinished.args[0]}


def act_fully(before: Json, action: Json) -> Json:
    """The reply to an action on an earlier reply's state, however long it takes, for where there is no player."""
    message = {"ask": "act", "state": before.get("state"), "action": action | {"on": before.get("stamp")}}
    return answer(message | {"lang": language.get()}, {}, Slice(seconds=math.inf))


def _strings(message: Mapping[str, Any], name: str) -> list[str]:
    given = message.get(name)
    return list(map(str, given)) if isinstance(given, list) else []


def _request_for_file(state: State, message: Mapping[str, Any], uploads: Uploads) -> Json:
    return {"wants": state.digest} if state.digest not in uploads and state.digest in _strings(message, "held") else {}


def _act(now: CourseState, message: Mapping[str, Any], uploads: Uploads, progress: Slice) -> Json:
    action, dragging, outcome = message.get("action"), message.get("dragging") is True, Outcome(now)
    if isinstance(action, dict):
        cache.cancel(progress.owner)
        outcome = act(now, action, uploads, dragging)
        if wanted := _request_for_file(outcome.state.inner, message, uploads):
            return wanted
    if dragging and outcome.refusal:
        return {"refusal": outcome.refusal}
    now, state, run_set, picture, failure = outcome.state, outcome.state.inner, None, None, None
    reply: Json = {} if dragging else {"state": now.packed(), "stamp": state.stamp}
    try:
        run_set = state.runs(uploads, progress)
        aspect = checks.number("aspect", message.get("aspect", 0), 0, 100)
        picture, reply["scene"] = view.draw(now, run_set, progress, _strings(message, "have"), dragging, aspect)
    except InputError as error:
        failure, reply["failure"] = error.with_traceback(None), str(error)
    except UnfinishedError as unfinished:
        reply["working"] = unfinished.args[0]
    if dragging:
        return reply | {"sliders": view.sliders_of(now, run_set, picture)}
    page = view.page_view(now, run_set, picture, failure)
    return reply | {"page": page, "refusal": outcome.refusal, "notices": outcome.notices}


def _fix(now: CourseState, message: Mapping[str, Any], uploads: Uploads, progress: Slice) -> Json:
    page, run_set = now.inner.page, now.inner.runs(uploads)
    picture = picture_of(run_set, progress)
    key = run_set.focus.key.plus(what="fix", page=page.name)
    if not page.offers_fixes or not (fix := cache.resume(key, lambda: page.fix(run_set, picture), progress)):
        return {"fix": None}
    return {"fix": {"label": fix.label, "action": {"kind": "fix", "fixes": gestures.with_fix(run_set, fix)}}}


def _step(now: CourseState, message: Mapping[str, Any], uploads: Uploads, progress: Slice) -> Json:
    picture = picture_of(now.inner.runs(uploads), progress)
    track = picture.focus
    number = checks.whole("step", message.get("step"), 0, track.run.steps - 1)
    step = picture.working(number)
    worked = worked_step(track.run, number, step, shown_parameters(picture), track.colour)
    return {"worked": worked, "arrows": rescaling_arrows(picture, step)}


def _share(now: CourseState, message: Mapping[str, Any], uploads: Uploads, progress: Slice) -> Json:
    state, base, carry = now.inner, str(message.get("base")), message.get("carry") is True
    own = None if state.digest in with_lesson_files({}) else uploads.get(state.digest)
    return shared(base, state.page, state.settings, write_query(now.position), own, carry)


def _figure(now: CourseState, message: Mapping[str, Any], uploads: Uploads, progress: Slice) -> Json:
    from gdviz.exports import figure  # A published copy leaves it out of its first download.

    wanted = figure.Options.read(message)
    run_set = figure.framed(now.inner.runs(uploads, progress), wanted, progress)
    return {"figure": figure.packed(figure.figure_of(*view.draw(now, run_set, progress), wanted))}


def _new_rows(now: CourseState, message: Mapping[str, Any], uploads: Uploads, progress: Slice) -> Json:
    from gdviz.exports import predictions  # It loads the file reader.

    model = _fitted_model(now.inner, uploads, progress)
    return {"notices": predictions.new_rows_summary(predictions.read_new_rows(model, _second_file(message, uploads)))}


def _fitted_model(state: State, uploads: Uploads, progress: Progress = quietly) -> FittedModel:
    run_set = state.runs(uploads, progress)
    return model_of(run_set, run_all(run_set.configs, progress))


def _second_file(message: Mapping[str, Any], uploads: Uploads) -> bytes:
    if (upload := uploads.get(str(message.get("digest")))) is None:
        raise InputError(_("The file is no longer here. Choose it again."))
    return upload.raw


_ASKS: dict[str, Callable[[CourseState, Mapping[str, Any], Uploads, Slice], Json]] = {
    "act": _act,
    "fix": _fix,
    "step": _step,
    "share": _share,
    "figure": _figure,
    "new_rows": _new_rows,
    "draft": lambda now, *rest: drafts.answer(now.inner, *rest),
    "touch": lambda *unused: {},
}


def export(message: Mapping[str, Any], uploads: Uploads) -> tuple[str, Iterable[bytes]]:
    """The name and content of the file of the `kind` that a message asks for."""
    with in_language(message.get("lang")):
        kind = checks.one_of("kind", message.get("kind"), ("html", "csv", "script", "rows", "predictions"))
        state, uploads = State.unpacked(message.get("state")), with_lesson_files(uploads)
        if kind not in ("rows", "predictions"):
            return _export(state, kind, uploads)
        from gdviz.exports import predictions

        model = _fitted_model(state, uploads)
        if kind == "rows":
            return "gdviz-rows.csv", predictions.fitted_rows_csv(model)
        rows = predictions.read_new_rows(model, _second_file(message, uploads))
        return "gdviz-predictions.csv", predictions.new_rows_csv(model, rows)


def _export(state: State, kind: str, uploads: Uploads) -> tuple[str, Iterable[bytes]]:
    run_set = state.runs(uploads)
    runs = picture_of(run_set).named_runs
    if kind == "csv":
        return f"gdviz-{state.page.name}.csv", steps_csv(runs)
    if kind == "script":
        name, content = script_file(runs)
        return f"gdviz-{name}", [content]
    replies: Json = {}
    for config in run_set.configs:  # With no Python to ask, the page holds the reply for each run in focus.
        shown = state.settings.with_values({PRESENT.name: False, FOCUS.name: config.role.name})
        now, run_set = CourseState(State(state.page, shown)), build_runs(state.page, shown, uploads)
        picture, scene = view.draw(now, run_set)
        replies[config.role.name] = {"page": view.page_view(now, run_set, picture), "scene": scene}
    first = state.settings[FOCUS] if state.settings[FOCUS] in replies else next(iter(replies))
    replies[first]["translations"] = translations()
    html = standalone_html(state.page.title, replies, first, credit_html(state.settings))
    return f"gdviz-{state.page.name}.html", [html.encode()]
