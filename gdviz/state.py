"""The page in view and what the tab remembers of the others. It changes only through `act(state, action)`.

The tab itself holds the state, and sends it with each action. Nothing here does any I/O.

| An action's `kind` | With | Does |
|---|---|---|
| open | address, replacing | Goes to a page: with the address's settings or, if it has none, as it was left |
| set | changes | Sets settings from typed text |
| fix | fixes | Applies a suggested fix |
| file | digest, name, fresh | Switches to one of the tab's files |
| any of `gestures.PLOT_GESTURES` and `RATE_AND_PIN_ACTIONS` | its position | See `page_parts/gestures.py` |

Each also carries `on`, the `stamp` of the state that it was made on, and is refused if that is out of date.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from gdviz import cache, checks
from gdviz.checks import InputError
from gdviz.i18n import _
from gdviz.jobs import Progress, quietly
from gdviz.page_parts import gestures
from gdviz.page_parts.blocks import Action
from gdviz.page_parts.dataset import open_table
from gdviz.page_parts.page import Page
from gdviz.page_parts.run_set import RunSet, build_runs, setting_conflicts
from gdviz.page_parts.uploads import NoUploadError, Uploads
from gdviz.pages.catalogue import PAGES, read_address
from gdviz.settings.data_settings import (
    DATA,
    DIGEST,
    EDITS,
    FEATURES,
    FILE,
    KEEP,
    LANDSCAPE,
    MULTIPLE,
    PREDICT,
    READING,
    TARGET,
    uses_data,
)
from gdviz.settings.kinds import Text
from gdviz.settings.links import stand_in
from gdviz.settings.run_settings import FIXES, FOCUS, PINS, PRESENT, ROLES
from gdviz.settings.setting import Part, Setting, Settings
from gdviz.tables.data import ReadError

MOST_FILES = 12  # That a tab keeps.
_FOR_FILES = "/line-fit"  # Where the home page takes a file.
_MOST_PASTED = 500_000  # Characters of long pasted texts that a tab keeps, so that Back can return to them.
# How much of the stamp must still hold for each kind of action: the page, then its axes, then the whole run.
_DEPTHS = {"open": 0, "set": 1, "file": 1, "fix": 3}
_DEPTHS |= dict.fromkeys(gestures.PLOT_GESTURES + gestures.RATE_AND_PIN_ACTIONS, 2)
S = TypeVar("S")


@dataclass(frozen=True)
class State:
    """The page in view. Whatever else is remembered is kept as addresses."""

    page: Page = PAGES[0]
    settings: Settings = PAGES[0].defaults
    left: Mapping[str, str] = field(default_factory=dict)  # The last address of each other page and dropped file.
    files: Mapping[str, str] = field(default_factory=dict)  # Each of the tab's files, as last used, newest last.
    pasted: Mapping[str, str] = field(default_factory=dict)  # Texts too long for a link, by their placeholders.
    undo: str = ""  # If the last action dropped something that the visitor had made, the address that still has it.
    data: str = ""  # The address at which data was last in use.
    borrowed: bool = False  # The settings are not the visitor's own, so nothing is remembered of them.

    @property
    def address(self) -> str:
        return self.page.address(self.settings)

    @property
    def digest(self) -> str:
        """The checksum of the uploaded file in use. It is empty if there is none."""
        return self.settings[DIGEST] if uses_data(self.settings) else ""

    def runs(self, uploads: Uploads, progress: Progress = quietly) -> RunSet:
        return build_runs(self.page, self.settings, uploads, progress)

    @property
    def stamp(self) -> list[str]:
        """The page's name, and hashes of what its axes mean and of the run in focus."""
        axes, path = (self.settings.values(self.settings.deciding(parts)) for parts in (Part.AXES_MEANING, Part.PATH))
        return [self.page.name, cache.digest(axes), cache.digest((path, self.settings[FOCUS]))]

    def for_next_action(self) -> "State":
        """Undo lasts for one action. Choosing your own data and then giving the file count as one."""
        is_waiting = uses_data(self.settings) and self.settings[DATA] == "upload" and not self.settings[DIGEST]
        return self if is_waiting else replace(self, undo="")

    def packed(self) -> dict[str, Any]:
        """As JSON."""
        return {name: getattr(self, name) for name in ("address", "left", "files", "pasted", "undo", "data")}

    @staticmethod
    def unpacked(packed: Any) -> "State":
        """The state that `packed` wrote, or a new one for None."""
        if packed is None:
            return State()
        try:
            tables = (packed.get(name, {}) for name in ("left", "files", "pasted"))
            left, files, pasted = ({str(key): str(text) for key, text in table.items()} for table in tables)
            page, settings, _notes = read_address(packed["address"])
            undo, data = str(packed.get("undo", "")), str(packed.get("data", ""))
            return State(page, _with_pasted(settings, pasted), left, files, pasted, undo, data)
        except (KeyError, TypeError, AttributeError):
            raise InputError(_("That message is not one that gdviz sends.")) from None


@dataclass(frozen=True)
class Outcome(Generic[S]):
    """What came of an action. If there is a `refusal`, the state is as it was."""

    state: S
    refusal: str = ""
    notices: tuple[str, ...] = ()


def act(state: State, action: Action, uploads: Uploads, trial: bool = False) -> Outcome[State]:
    """The state after an action, or an InputError. A `trial` follows a drag, and is neither checked nor kept."""
    if action.get("kind") == "open":
        return open_address(state, str(action.get("address")), uploads, action.get("replacing") is True)
    if action.get("kind") == "file":
        check_stamp(state, action, _DEPTHS["file"])
        here = open_address(state, _FOR_FILES, uploads).state if state.page.bare else state
        return _with_undo_notice(_switch_file(here, action, uploads), state.undo or state.address)
    return change(state, values_asked(state, action, uploads), uploads, trial)


def stale() -> str:
    return _("That was not done, because the page had already changed.")


def check_stamp(state: State, action: Action, depth: int) -> None:
    made_on = action.get("on")
    if not isinstance(made_on, list) or made_on[:depth] != state.stamp[:depth]:
        raise InputError(stale())


def values_asked(state: State, action: Action, uploads: Uploads) -> dict[str, Any]:
    """The values that an action gives to some settings."""
    kind = checks.one_of("kind", action.get("kind"), _DEPTHS)
    check_stamp(state, action, _DEPTHS[kind])
    if kind in gestures.PLOT_GESTURES:
        return gestures.plot_gesture_values(state.page, state.settings, uploads, action)
    if kind in gestures.RATE_AND_PIN_ACTIONS:
        return gestures.rate_and_pin_values(state.page, state.settings, uploads, action)
    changes = {FIXES.name: action.get("fixes")} if kind == "fix" else action.get("changes")
    if not isinstance(changes, dict):
        raise InputError(_("That message is not one that gdviz sends."))
    return state.settings.read(changes)


def change(state: State, values: dict[str, Any], uploads: Uploads, trial: bool = False) -> Outcome[State]:
    """The state with these values, and with whatever depended on the old ones back at its default."""
    before = state.settings
    if values.keys() - before.declared.keys():
        raise InputError(stale())
    if values.get(DATA.name) == "upload":  # Choosing it again asks for another file.
        values = {FILE.name: "", DIGEST.name: ""} | values
    if FEATURES.name in values and MULTIPLE in before:
        values = {MULTIPLE.name: len(values[FEATURES.name] or ()) > (state.page.most_features or 1)} | values
    fixes = gestures.remaining_fixes(state.page, before, values)
    after = before.with_values(fixes).changed(values)
    if trial:
        return Outcome(replace(state, settings=after))
    if FEATURES.name in values and (handed_over := _hand_over(state, after, uploads)):
        return handed_over
    outcome = _without_conflicts(_at(state, state.page, after, state.borrowed), uploads, asked=values, was=before)
    return _with_undo_notice(outcome, state.undo or state.address, {*values, *fixes})


def _hand_over(state: State, settings: Settings, uploads: Uploads) -> Outcome[State] | None:
    """If a page cannot take the features that were just chosen, the page that can, with the same data."""
    features = settings[FEATURES] or ()
    if not state.page.hands_over_to or not features or state.borrowed:
        return None
    if len(features) == 1 and features[0] not in open_table(settings, uploads)[1].text_features:
        return None
    page = read_address(f"/{state.page.hands_over_to}")[0]
    following = [one for one in settings.declared.values() if one.follows and one in page.defaults]
    address = page.address(page.defaults.with_values(settings.values(following)))
    moved = open_address(state, address, uploads, replacing=True)
    notice = _("{here} can draw only one numeric feature, so these columns are fitted on the {there} page.")
    return replace(moved, notices=(notice.format(here=_(state.page.title), there=_(page.title)), *moved.notices))


def go_to(state: State, page: Page, settings: Settings, uploads: Uploads, borrowed: bool) -> Outcome[State]:
    """The state on a page with these settings."""
    return _without_conflicts(_at(state, page, settings, borrowed), uploads)


def keep(state: State) -> Outcome[State]:
    """Make borrowed settings the visitor's own, in place of those that they had on this page."""
    kept = Outcome(_at(state, state.page, state.settings, borrowed=False))
    return _with_undo_notice(kept, state.left.get(state.page.name, ""), replacing=True) if state.borrowed else kept


def _with_undo_notice(
    outcome: Outcome[State], earlier: str, asked: Collection[str] = (), replacing: bool = False
) -> Outcome[State]:
    """Add a notice and an undo for any of the visitor's settings that were reset since an earlier address.

    Settings that they `asked` to change do not count. When `replacing`, a changed value counts as well as a reset one.
    """
    page, before, _notes = read_address(earlier)
    if page is not outcome.state.page:
        return outcome
    after = outcome.state.settings
    made: list[Setting[Any]] = [
        *before.deciding(Part.DESCENT),
        *(one for one in (EDITS, KEEP, PINS, PREDICT) if one in before),
        *(one for one in before.deciding(Part.LOSS_SURFACE) if isinstance(one.kind, Text)),  # A typed formula.
    ]
    lost = [
        one.shown_label.removesuffix(" =")
        for one in made
        if one.name not in asked
        and not before.is_default(one)
        and (after[one] != before[one] if replacing else after.is_default(one))
    ]
    if not lost:
        return outcome
    notice = _("This change also reset: {labels}.").format(labels=_(", ").join(lost))
    return Outcome(replace(outcome.state, undo=earlier), notices=(notice, *outcome.notices))


def _with_pasted(settings: Settings, pasted: Mapping[str, str]) -> Settings:
    """A link's settings, with each long text that the tab has in place of its placeholder."""
    values = settings.values(settings.declared.values()) if pasted else {}
    return settings.with_values({name: pasted[value] for name, value in values.items() if value in pasted})


def _works(page: Page, settings: Settings, uploads: Uploads) -> bool:
    try:
        page.problem_spec(settings, uploads, {})
    except InputError:
        return False
    return True


def _without_conflicts(
    state: State,
    uploads: Uploads,
    notices: tuple[str, ...] = (),
    asked: Mapping[str, Any] | None = None,
    was: Settings | None = None,
) -> Outcome[State]:
    """A state with no conflicting settings: such a setting is refused if just `asked` for, or else reset.

    A change that leaves nothing to run is refused, unless it is a step towards reading a file or `was` no better.
    """
    try:
        notes = setting_conflicts(state.page, state.settings, uploads)
    except InputError as error:
        if address := state.page.elsewhere(state.settings, error):
            moved = open_address(replace(state, settings=was or state.page.defaults), address, uploads, replacing=True)
            page = moved.state.page
            names = page.problem_spec(moved.state.settings, uploads, {}).problem.names
            notice = _(
                "That function has two variables, {first} and {second}, so it is drawn here, on the {title} page."
            )
            notice = notice.format(first=names[0], second=names[1], title=_(page.title))
            return replace(moved, notices=(notice, *moved.notices))
        declared = [state.settings.declared[name] for name in asked or ()]
        is_step = isinstance(error, NoUploadError) or (isinstance(error, ReadError) and error.option is not None)
        is_step |= any(one in READING or one.name == LANDSCAPE.name for one in declared)
        if was is not None and not is_step and _works(state.page, was, uploads):
            raise
        return Outcome(state, notices=notices)
    if refused := [notes[name] for name in asked or () if name in notes]:
        raise InputError(refused[0])
    settings = state.settings.with_values(state.page.defaults.values(state.settings.declared[name] for name in notes))
    return Outcome(_at(state, state.page, settings, state.borrowed), notices=(*notices, *notes.values()))


def _at(state: State, page: Page, settings: Settings, borrowed: bool) -> State:
    """The state on a page, remembering the visitor's own run that was left and the data that is now in use."""
    leaves = not state.borrowed and (page is not state.page or borrowed)
    left = {**state.left, state.page.name: state.address} if leaves else state.left
    pasted = dict(state.pasted)
    for text in page.unlinked(settings).values():
        pasted[stand_in(text)] = pasted.pop(stand_in(text), text)
    while sum(map(len, pasted.values())) > _MOST_PASTED:
        del pasted[next(iter(pasted))]
    state = replace(state, page=page, settings=settings, left=left, pasted=pasted, borrowed=borrowed)
    if not uses_data(settings) or borrowed:
        return state
    address = state.address
    this_file = {state.digest: address} if state.digest in state.files else {}
    return replace(state, data=address, files={**state.files, **this_file})


def open_address(
    state: State, address: str, uploads: Uploads, replacing: bool = False, borrowed: bool = False
) -> Outcome[State]:
    """An address is `replacing` if the app chose it, and not the visitor by a link or the Back button."""
    try:
        page, settings, notes = read_address(address)
    except InputError as error:
        page, settings, notes = PAGES[0], PAGES[0].defaults, {"": str(error)}
    is_here = page is state.page and not state.borrowed
    last = state.address if is_here else state.left.get(page.name, f"/{page.name}")
    if is_bare := "=" not in address and not page.bare:
        settings = read_address(last)[1].with_values({PRESENT.name: False})
        settings = _with_data(page, settings, state.data) if state.data and DATA in settings else settings
    state = _at(replace(state, undo=""), page, _with_pasted(settings, state.pasted), borrowed)
    outcome = _without_conflicts(state, uploads, tuple(notes.values()))
    return _with_undo_notice(outcome, last, replacing=replacing) if is_bare or replacing else outcome


def _with_data(page: Page, settings: Settings, address: str) -> Settings:
    """These settings on the data of another page. A file always comes along; an example, if this page offers it.

    Columns and edits come only from a page that predicts the same kind of y. Where both pages have chosen features
    and one could not take the other's, each keeps its own.
    """
    other, source, _notes = read_address(address)
    if source[DATA] != "upload" and source.declared[DATA.name] is not settings.declared[DATA.name]:
        return settings
    table, chosen = settings.deciding(Part.TABLE), [len(one[FEATURES] or ()) for one in (settings, source)]
    too_many = max(chosen) > min(page.most_features or max(chosen), other.most_features or max(chosen))
    too_many &= not source[MULTIPLE] or bool(page.hands_over_to)
    differ = all(chosen) and too_many and settings.values(table) == source.values(table)
    own = (FEATURES.name, MULTIPLE.name, TARGET.name, EDITS.name) if differ or other.classes != page.classes else ()
    following = (one for name, one in source.declared.items() if one.follows and one in settings and name not in own)
    values = source.values(following)
    return (_for_new_file(settings) if source[DIGEST] not in ("", settings[DIGEST]) else settings).changed(values)


def _for_new_file(settings: Settings) -> Settings:
    """Settings under which any data converges. The choice of runs and the view settings are kept."""
    kept = [one for one in settings.deciding(Part.VIEW) if not one.depends_on]
    suited = {name: one.on_upload for name, one in settings.declared.items() if one.on_upload is not None}
    kept += [one for one in (LANDSCAPE, ROLES) if one in settings]
    return Settings(settings.declared, settings.values(kept) | suited)


def _switch_file(state: State, action: Action, uploads: Uploads) -> Outcome[State]:
    settings, fresh = state.settings, action.get("fresh") is True
    if not uses_data(settings):
        raise InputError(_("This page is not fitting data."))
    file = {DIGEST.name: action.get("digest", 0), FILE.name: str(action.get("name"))[-255:]}
    named = settings.read({DATA.name: "upload"} | file)
    digest = named[DIGEST.name]
    if digest in state.files and not fresh:
        settings = _with_data(state.page, settings, state.files[digest])
    elif digest != settings[DIGEST] and digest not in state.files and digest in state.left:
        settings = _with_data(state.page, settings, state.left[digest])
    elif digest != settings[DIGEST]:
        settings = _for_new_file(settings).with_values(named)
    elif digest in state.files:  # Otherwise a link asked for this file, and its edits are part of the link.
        settings = settings.changed({EDITS.name: ""})
    try:
        state.page.problem_spec(settings, uploads, {})
    except InputError as error:
        if fresh and not (isinstance(error, ReadError) and (error.option or error.sheets or _reads(uploads, settings))):
            raise InputError(_("“{file}” was not used. {cause}").format(file=named[FILE.name], cause=error)) from None
    files = {one: address for one, address in state.files.items() if one != digest} | {digest: ""}
    notices: tuple[str, ...] = ()
    if len(files) > MOST_FILES:  # The oldest goes, but how it was used is kept for when it is uploaded again.
        oldest = next(iter(files))
        state = replace(state, left={**state.left, oldest: files.pop(oldest)})
        sentence = _(
            "A tab keeps {most} files, so “{file}” was removed. Upload it again to get its columns and edits back."
        )
        notices = (sentence.format(most=MOST_FILES, file=read_address(state.left[oldest])[1][FILE]),)
    return _without_conflicts(_at(replace(state, files=files), state.page, settings, state.borrowed), uploads, notices)


def _reads(uploads: Uploads, settings: Settings) -> bool:
    """Whether the file is a table at all, so that other columns might do."""
    try:
        return bool(uploads[settings[DIGEST]].table(settings))
    except ReadError:
        return False
