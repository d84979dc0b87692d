"""Settings to and from the query of a link."""

import re
from collections.abc import Iterable
from urllib.parse import unquote, unquote_plus

from gdviz import cache
from gdviz.checks import InputError
from gdviz.i18n import _
from gdviz.settings.kinds import query_of
from gdviz.settings.setting import Settings

Notes = dict[str, str]  # What went wrong with a setting, under its name.

TOO_LONG = "(too long for a link)"
_BESIDE_A_SIGN = re.compile(r"(?i)(?:(?<=[-*/^=(,])|(?<=%(?:2[8abcf]|5e|3d)))\++|\++(?=[-*/^=),]|%(?:2[9abcf]|5e|3d))")


def read_query(defaults: Settings, query: str) -> tuple[Settings, Notes]:
    """The settings in a link's query. A bad value keeps its default, and gets a note."""
    raw = dict(pair.partition("=")[::2] for pair in query.split("&") if pair)
    pairs = {name: unquote_plus(text) for name, text in raw.items()}
    notes = {}
    if "formula" in raw and "formula" in defaults.declared:
        pairs["formula"], doubtful = _formula(raw["formula"], whole="tol" in raw and "curve" in raw)
        if doubtful:
            note = _("The + in the link's formula was read as a space, giving {formula}. Write %2B for a plus.")
            notes["formula"] = note.format(formula=pairs["formula"])
    settings, more = read_pairs(defaults, pairs.items())
    return settings, notes | more


def read_pairs(defaults: Settings, pairs: Iterable[tuple[str, str]]) -> tuple[Settings, Notes]:
    """The settings in names and texts. Unknown names are passed over, since mail and course sites add their own."""
    values, notes = {}, {}
    for name, text in pairs:
        if setting := defaults.declared.get(name):
            try:
                values[name] = setting.kind.read(name, text.strip())
            except InputError as error:
                notes[name] = _("In the link, {cause} That value is not used.").format(cause=error)
    return defaults.with_values(values), notes


def _formula(raw: str, whole: bool) -> tuple[str, bool]:
    """A formula from a link, and whether it has another reading.

    A bare + means "plus" where a person wrote the link, and a space where a form encoder did. An encoder is recognised
    by its escaping every sign (mail programs escape only ^), or by having written out a `whole` link of the app's.
    """
    text = _BESIDE_A_SIGN.sub(" ", raw)
    if "%2B" in raw.upper():
        return unquote_plus(text), False
    encoded = re.fullmatch(r"[\w.~*+%-]*", raw) and (whole or re.search("%(?!5[Ee])", raw))
    return (unquote_plus(text), "+" in text) if encoded else (unquote(text), False)


def stand_in(text: str) -> str:
    """What a link holds in place of a text that is too long for it."""
    return f"{TOO_LONG} {cache.digest(text)}"


def write_query(settings: Settings) -> str:
    """What a link holds. Defaults that matter are written out too, so it survives a release that changes them."""
    return query_of(
        (name, text)
        for name, setting in settings.declared.items()
        for text in [setting.write(settings[setting])]
        if not settings.is_default(setting) or (text and setting.when(settings))
    )
