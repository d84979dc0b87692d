"""One setting's declaration, and the frozen values of a page's settings."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from enum import Flag, auto
from typing import Any, Generic, TypeVar

from gdviz.checks import InputError
from gdviz.i18n import _
from gdviz.settings.kinds import Kind, write

T = TypeVar("T")
Values = dict[str, Any]  # Of some settings, under their names.


class Part(Flag):
    """What a setting decides. One that depends on a part goes back to its default when that part changes."""

    SOURCE = auto()  # Which example, or which file.
    LAYOUT = auto()  # How a file is cut into columns.
    COLUMNS = auto()  # Which of them are fitted.
    ROWS = auto()  # The numbers in them.
    EDITS = auto()  # Points moved by hand.
    PARAMETERS = auto()  # What the parameters are.
    LOSS_SURFACE = auto()  # The loss as a function of the same parameters.
    METHOD = auto()  # The optimiser, which decides what a rate means.
    RUN = auto()  # Anything else that changes a path.
    VIEW = auto()  # Only what is shown.

    NOTHING = 0
    TABLE = SOURCE | LAYOUT
    AXES_MEANING = TABLE | COLUMNS | PARAMETERS  # Once this changes, the old parameter values mean nothing.
    PROBLEM = AXES_MEANING | ROWS | LOSS_SURFACE
    DESCENT = METHOD | RUN
    PATH = PROBLEM | EDITS | DESCENT


@dataclass(frozen=True)
class Slider:
    """The part of a number's range that is worth dragging through. With no `step` it is logarithmic."""

    low: float
    high: float
    step: float | None = None


@dataclass(frozen=True, eq=False)
class Setting(Generic[T]):
    """Its `name` is the one in links, and never changes. Its texts are in English, and are translated when shown."""

    name: str
    label: str
    kind: Kind
    default: T
    decides: Part = Part.RUN
    depends_on: Part = Part.NOTHING
    help: str = ""
    example: str = ""  # Shown in its box while that is empty.
    group: str = ""  # Its heading in the sidebar, if it is offered there.
    slider: Slider | None = None
    when: Callable[["Settings"], bool] = lambda __: True  # Whether it has any effect.
    follows: bool = False  # Its value is kept from page to page, as the data is.
    chip: bool = True  # Whether a changed value gets a reset button. False where the plots show the value.
    on_upload: T | None = None  # Its value for a new file, where the default would not suit all data.
    run_title: str = ""  # For a setting of one run alone, what fills {title} in the label.

    @property
    def shown_label(self) -> str:
        """The label in the request's language."""
        return _(self.label).format(title=_(self.run_title)) if self.run_title else _(self.label)

    def write(self, value: T) -> str:
        """The text of a value."""
        return getattr(self.kind, "blank", "") if value is None else write(value)

    def describe(self, value: T) -> str:
        """A value with this setting's label, as a person would read it."""
        titles: Mapping[Any, str] = getattr(self.kind, "options", {None: getattr(self.kind, "blank", "")})
        title = (_("on") if value else _("off")) if isinstance(value, bool) else _(titles.get(value, ""))
        return _("{label}: {value}").format(label=self.shown_label, value=title or self.write(value))


class Settings:
    """The values of one page's settings. A setting that the page lacks reads as its default."""

    def __init__(self, declared: Mapping[str, Setting[Any]], values: Mapping[str, Any] | None = None) -> None:
        self.declared = declared
        self._values = {name: setting.default for name, setting in declared.items()} | dict(values or {})

    def __getitem__(self, setting: Setting[T]) -> T:
        return self._values.get(setting.name, setting.default)

    def __contains__(self, setting: Setting[Any]) -> bool:
        return setting.name in self.declared

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Settings) and self._values == other._values

    def __hash__(self) -> int:
        return hash(tuple(self._values.values()))

    def __repr__(self) -> str:
        return f"Settings({self._values})"

    def applies(self, setting: Setting[Any]) -> bool:
        """Whether the page has this setting, and it has any effect just now."""
        return setting in self and self.declared[setting.name].when(self)

    def is_default(self, setting: Setting[Any]) -> bool:
        return setting not in self or self[setting] == self.declared[setting.name].default

    def deciding(self, parts: Part) -> list[Setting[Any]]:
        """The settings that decide any of these parts."""
        return [setting for setting in self.declared.values() if setting.decides.value & parts.value]

    def values(self, settings: Iterable[Setting[Any]]) -> dict[str, Any]:
        return {setting.name: self[setting] for setting in settings}

    def read(self, texts: Mapping[str, str]) -> dict[str, Any]:
        """The values that some typed texts stand for, or an InputError if any is bad."""
        values = {}
        for name, text in texts.items():
            if name not in self.declared or not isinstance(text, str):
                raise InputError(_("There is no setting “{name}” that takes this value.").format(name=name[:40]))
            values[name] = self.declared[name].kind.read(self.declared[name].shown_label, text.strip())
        return values

    def with_values(self, values: Mapping[str, Any]) -> "Settings":
        """These settings with some values replaced, and nothing else touched."""
        return Settings(self.declared, self._values | dict(values)) if values else self

    def changed(self, values: Mapping[str, Any]) -> "Settings":
        """These settings after a change: whatever depended on what changed is back at its default."""
        parts = Part.NOTHING
        for name, value in values.items():
            if value != self._values[name]:
                parts |= self.declared[name].decides
        stale = {name: one.default for name, one in self.declared.items() if one.depends_on.value & parts.value}
        return self.with_values(stale | dict(values))
