"""Controls, and the tables and notes under the player, described for any host to draw."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, Literal, NotRequired, TypedDict

from gdviz.glossary import with_glossary
from gdviz.i18n import _
from gdviz.scenes.types import Changes
from gdviz.settings.kinds import Choice, Choices, Switch, write
from gdviz.settings.setting import Setting, Settings

ControlKind = Literal["slider", "menu", "choices", "checklist", "switch", "text", "lines"]
Action = dict[str, Any]  # See `gdviz.state`.


class Button(TypedDict):
    label: str
    action: Action


class Option(Button):
    value: str


class Scale(TypedDict):
    """A slider's range. With no `step` it is logarithmic."""

    low: float
    high: float
    at: float
    step: float | None
    whole: bool
    rescales: bool  # Dragging it can carry the picture out of its axes.
    marks: list[tuple[str, str, str]]  # Each one's label, value and meaning.


class Control(TypedDict):
    """Changing it sets the setting called `name` to what was entered, and makes the changes in `also`."""

    name: str
    label: str
    help: str
    kind: ControlKind
    value: str
    options: NotRequired[list[Option]]
    placeholder: NotRequired[str]
    scale: NotRequired[Scale]
    also: NotRequired[Changes]
    shortcut: NotRequired[Button | None]  # Stands above the options of a checklist.
    whose: NotRequired[str]  # The titles of the runs that it changes.
    automatic: NotRequired[Button | None]  # Returns it to the automatic value; None while it is there.


def setting_to(changes: Changes) -> Action:
    return {"kind": "set", "changes": changes}


def labelled(setting: Setting[Any], kind: ControlKind, value: str) -> Control:
    return Control(name=setting.name, label=setting.shown_label, help=_(setting.help), kind=kind, value=value)


def control(setting: Setting[Any], settings: Settings, placeholder: str = "") -> Control:
    """The control that suits a setting's kind."""
    setting = settings.declared[setting.name]
    kind, value = setting.kind, settings[setting]
    if isinstance(kind, Choice | Choices):
        titles = {option: _(title) for option, title in kind.options.items()}
        return menu(setting, titles, setting.write(value), several=isinstance(kind, Choices))
    if isinstance(kind, Switch):
        return labelled(setting, "switch", write(value))
    box = labelled(setting, "lines" if getattr(kind, "lines", False) else "text", write(value))
    return {**box, "placeholder": placeholder or _(getattr(kind, "blank", ""))}


def menu(
    setting: Setting[Any], titles: Mapping[Any, str], value: object, also: Changes | None = None, several: bool = False
) -> Control:
    """A menu of options with translated `titles`. With `several`, the value lists any number, with commas."""
    options = [
        Option(value=str(one), label=title, action=setting_to((also or {}) | {setting.name: str(one)}))
        for one, title in titles.items()
    ]
    return {**labelled(setting, "choices" if several else "menu", str(value)), "options": options, "also": also or {}}


@dataclass(frozen=True)
class Heading:
    text: str

    def html(self) -> str:
        return f'<h2 class="gd-heading">{escape(self.text)}</h2>'


@dataclass(frozen=True)
class Paragraph:
    """A paragraph: a "note", a "refusal" or an "equation"."""

    text: str
    tone: str = "note"

    def html(self) -> str:
        role = " role=alert" if self.tone == "refusal" else ""
        return f'<p class="gd-{self.tone}"{role}>{escape(self.text)}</p>'


@dataclass(frozen=True)
class TextTable:
    """Its first row is its header. On a phone, one that `stacks` gives each row a card of its own."""

    label: str
    rows: Sequence[Sequence[str | Button]]
    stacks: bool = False

    def html(self) -> str:
        names = [str(name) for name in self.rows[0]]
        head = "".join(f'<th scope="col">{_explained(name)}</th>' if name else "<td></td>" for name in names)
        body = "".join(f"<tr>{''.join(map(_cell, names, row))}</tr>" for row in self.rows[1:])
        kind = "gd-table gd-stacks" if self.stacks else "gd-table"
        return (
            f'<div class="{kind}" tabindex="0" role="group" aria-label="{escape(self.label)}">'
            f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
        )


@dataclass(frozen=True)
class Buttons:
    """Buttons side by side, which look like links."""

    buttons: Sequence[Button]

    def html(self) -> str:
        return f'<p class="gd-buttons">{"".join(map(_button, self.buttons))}</p>'


@dataclass(frozen=True)
class Markup:
    """HTML of gdviz's own, in which any user's text is already escaped."""

    source: str

    def html(self) -> str:
        return self.source


@dataclass(frozen=True)
class Maths:
    """Lines of LaTeX."""

    lines: Sequence[str]


@dataclass(frozen=True)
class Controls:
    """Controls side by side, or under a heading in the sidebar."""

    controls: Sequence[Control]
    heading: str = ""


Block = Heading | Paragraph | TextTable | Buttons | Markup | Maths | Controls


def _cell(name: str, cell: str | Button) -> str:
    if isinstance(cell, str):
        return f'<td data-name="{escape(name)}">{escape(cell)}</td>'
    return f"<td>{_button(cell)}</td>"


def _button(button: Button) -> str:
    action = escape(json.dumps(button["action"]))
    return f'<button class="gd-link" data-action="{action}">{escape(button["label"])}</button>'


def _explained(text: str) -> str:
    return "".join(
        f'<span class="gd-term" tabindex="0" data-meaning="{escape(span["meaning"])}">{escape(span["text"])}</span>'
        if "meaning" in span
        else escape(span["text"])
        for span in with_glossary(text)
    )
