"""An example's source, or what became of every line of an uploaded file and the controls that change its reading."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gdviz.checks import InputError
from gdviz.i18n import _, ngettext
from gdviz.numerics.examples import MAX_FEATURES
from gdviz.page_parts.blocks import (
    Block,
    Button,
    Buttons,
    Controls,
    Heading,
    Markup,
    Paragraph,
    TextTable,
    control,
    menu,
    setting_to,
)
from gdviz.page_parts.column_choice import column_list, column_titles
from gdviz.page_parts.credits import credit_html
from gdviz.page_parts.run_set import RunSet
from gdviz.page_parts.uploads import Uploads
from gdviz.settings.data_settings import (
    DATA,
    DATES,
    DECIMAL,
    DIGEST,
    ENCODING,
    FEATURES,
    FILE,
    KEEP,
    LIST_FROM,
    READING,
    SEPARATOR,
    SHEET,
    SHOW_READING,
    TARGET,
    uses_data,
)
from gdviz.settings.kinds import write
from gdviz.settings.setting import Settings
from gdviz.tables import limits
from gdviz.tables.data import Data, Dropped, ReadError

if TYPE_CHECKING:
    from gdviz.tables.table import Table

_LISTED, _COLUMNS = 200, 40  # The most that are shown at once.
_EITHER_WAY = {"day_first": DATES, "decimal": DECIMAL}  # Under the reader's names for them.
IN_BROWSER = False  # A published copy sets this, since it has no server.


def file_report(settings: Settings, uploads: Uploads, run_set: RunSet | None) -> list[Block]:
    """Where nothing could be run, it includes menus of columns, since other columns may work."""
    if not uses_data(settings):
        return []
    if settings[DATA] != "upload":
        return [Markup(credit)] if (credit := credit_html(settings)) else []
    limits_note = _limits_note()
    if (upload := uploads.get(settings[DIGEST])) is None:
        return [limits_note]
    table: Table | None = None
    try:
        table = upload.table(settings)
        sheets: Sequence[str] = table.reading.sheets
    except ReadError as error:
        sheets = error.sheets
    dataset = run_set.spec.dataset if run_set else None
    data, blocks = dataset.unedited if dataset else None, list[Block]([Heading(_("How the file was read"))])
    if table and not run_set and (texts := [at for at in table.labels if at not in table.usable]):
        hint = _("“{name}” holds classes that are not numbers. The Classify page can predict it.")
        blocks.insert(0, Paragraph(hint.format(name=table.names[texts[-1]])))
    if table:
        blocks.append(Paragraph(" ".join(filter(None, [f"{settings[FILE]}:", _count(data), table.describe()]))))
    blocks += _reading(settings, table, sheets, run_set is None)
    if table:
        blocks.append(column_list(table, dataset))
        header = [_("Line"), *table.names[:_COLUMNS]]
        blocks.append(TextTable(_("The first rows"), [header, *(row[: _COLUMNS + 1] for row in table.preview())]))
    if table and data:  # Read across, the points that are left out lie within lines that are used.
        blocks += _left_out([*data.left_out, *data.dropped] if table.reading.across else data.left_out, data, settings)
    return [*blocks, limits_note]


def _limits_note() -> Paragraph:
    """Which files can be read, and where they are kept."""
    readable = _(
        "Text tables, Excel and OpenDocument workbooks can be read. {limits} A fit takes up to {features} features."
    )
    if IN_BROWSER:
        privacy = _("Your file is read in this browser, and never leaves it.")
    else:
        privacy = _("This tab keeps your file; no server keeps it for more than a few minutes after you leave.")
    return Paragraph(f"{readable.format(limits=limits.summary(), features=MAX_FEATURES)} {privacy}")


def reading_choices(failure: InputError | None) -> list[Button]:
    """Where a file could be read in two ways, a button for each."""
    setting = _EITHER_WAY.get(failure.option or "") if isinstance(failure, ReadError) else None
    options = control(setting, Settings({setting.name: setting}))["options"] if setting else []
    return [Button(label=one["label"], action=one["action"]) for one in options if one["value"] != "auto"]


def _count(data: Data | None) -> str:
    if data is None:
        return ""
    return ngettext(
        "{lines:,} line: {used:,} used, {header:,} header, {out:,} left out.",
        "{lines:,} lines: {used:,} used, {header:,} header, {out:,} left out.",
        data.line_count,
    ).format(lines=data.line_count, used=data.used_lines, header=data.header_lines, out=len(data.left_out))


def _reading(settings: Settings, table: "Table | None", sheets: Sequence[str], refused: bool) -> list[Block]:
    """The controls are folded away while nothing suggests that the file was misread."""
    is_changed = not all(settings.is_default(one) for one in READING if one is not SHEET)
    is_open = refused or is_changed or settings[SHOW_READING] or bool(table and table.reading.other_encoding)
    hidden = (SHEET, SEPARATOR, ENCODING) if sheets else (SHEET,)
    controls = [control(setting, settings) for setting in READING if is_open and setting not in hidden]
    if len(sheets) > 1:
        read = sheets.index(table.reading.sheet or "") if table else settings[SHEET]
        controls.insert(0, menu(SHEET, dict(enumerate(sheets)), read))
    if table and refused and len(table.usable) > 1:
        titles = column_titles(table.names, table.usable)
        asked, target = [at for at in settings[FEATURES] or () if at in titles], settings[TARGET]
        try:
            x, y = table.suggest(asked or None, target if target in titles else None)
        except InputError:
            x, y = [-1], -1
        controls += [menu(FEATURES, titles, x[0]), menu(TARGET, titles, y)]
    blocks: list[Block] = [Controls(controls)] if controls else []
    if not is_open:
        blocks.append(Buttons([Button(label=SHOW_READING.shown_label, action=setting_to({SHOW_READING.name: "1"}))]))
    return blocks


def _left_out(entries: Sequence[Dropped], data: Data, settings: Settings) -> list[Block]:
    kept, total = settings[KEEP] or (), len(entries)
    first = min(settings[LIST_FROM], max(total, 1)) - 1

    def take_back(line: int) -> Button | str:
        action = setting_to({KEEP.name: write(sorted({*kept, line}))})
        return Button(label=_("Use it"), action=action) if line in data.doubtful else ""

    rows: list[list[str | Button]] = [
        [f"{line:,}", reason, take_back(line)] for line, reason in entries[first : first + _LISTED]
    ]
    blocks: list[Block] = [TextTable(_("Lines left out"), [[_("Line left out"), _("Why"), ""], *rows])] if rows else []
    if total > _LISTED:
        note = _("These are entries {first:,} to {last:,} of {total:,}.")
        blocks.append(Paragraph(note.format(first=first + 1, last=first + len(rows), total=total)))
        blocks.append(Controls([control(LIST_FROM, settings)]))
    return blocks
