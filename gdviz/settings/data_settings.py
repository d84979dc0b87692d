"""The settings that choose data, say how a file is read, and shape the fit."""

from collections.abc import Callable
from typing import Any

from gdviz.i18n import N_
from gdviz.numerics.examples import MAX_FEATURES
from gdviz.settings.kinds import Choice, Kind, Number, Numbers, Switch, Text
from gdviz.settings.run_settings import SEEDS, never
from gdviz.settings.setting import Part, Setting, Settings, Slider
from gdviz.tables.data import ENCODINGS
from gdviz.tables.limits import MAX_COLUMNS, MAX_ROWS

SOURCES = {
    "melt": N_("Melting ice (made up)"),
    "dozen": N_("Twelve points (made up)"),
    "iris": N_("Iris flowers (Fisher, 1936)"),
    "cars": N_("392 cars (1970–82)"),
    "tumours": N_("Breast tumours"),
    "classic": N_("Far from zero (made up)"),
    "recipe": N_("Almost a line (made up)"),
    "two_features": N_("Two features, ten examples"),
    "four_rows": N_("Two features, four examples"),
    "generated": N_("Generate a line…"),
    "upload": N_("Your own data…"),
}
LOSSES = {
    "mse": N_("Mean squared error"),
    "half_mse": N_("½ mean squared error"),
    "sse": N_("Sum of squared errors"),
    "half_sse": N_("½ sum of squared errors"),
    "absolute": N_("Mean absolute error"),
}
ADDING_ZEROS = "zeros"  # A way of editing points, where there are classes.
FIT_PLOTS = {"predictions": N_("Predicted and actual"), "residuals": N_("Residuals")}
_SEPARATORS = {
    ",": N_("Comma"),
    ";": N_("Semicolon"),
    "tab": N_("Tab"),
    "|": N_("Vertical bar"),
    "spaces": N_("Spaces"),
}
_COLUMN = Number(0, MAX_COLUMNS - 1, whole=True, blank=N_("auto"))
_SIZED = Number(-1e12, 1e12)

# A page that can also run on a formula replaces this by its own menu.
LANDSCAPE = Setting("landscape", N_("Loss surface"), Text(0), "data", Part.PARAMETERS)


def uses_data(settings: Settings) -> bool:
    """Whether the page is fitting data."""
    return DATA in settings and settings[LANDSCAPE] == "data"


def _from(source: str) -> Callable[[Settings], bool]:
    return lambda settings: uses_data(settings) and settings[DATA] == source


def _data(name: str, label: str, kind: Kind, default: Any, decides: Part, **more: Any) -> Setting[Any]:
    return Setting(name, label, kind, default, decides, follows=True, when=more.pop("when", uses_data), **more)


def _reading(name: str, label: str, kind: Kind, decides: Part, meaning: str) -> Setting[Any]:
    default = None if isinstance(kind, Number) else "auto"
    return _data(name, label, kind, default, decides, depends_on=Part.SOURCE, when=_from("upload"), help=meaning)


def _detected(options: dict[str, str]) -> Choice:
    return Choice({"auto": N_("Detect")} | options)


def _generating(name: str, label: str, kind: Kind, default: Any, meaning: str) -> Setting[Any]:
    return _data(name, label, kind, default, Part.ROWS, when=_from("generated"), group=N_("Generator"), help=meaning)


# fmt: off
DATA: Setting[str] = _data("data", N_("Data"), Choice(SOURCES), "melt", Part.SOURCE)
FILE: Setting[str] = _data("file", N_("File"), Text(255), "", Part.VIEW, depends_on=Part.SOURCE)
DIGEST: Setting[str] = _data("digest", N_("File checksum"), Text(8), "", Part.SOURCE, depends_on=Part.SOURCE)

SHEET: Setting[int | None] = _reading(
    "sheet", N_("Sheet"), Number(0, 10_000, whole=True, blank=N_("auto")), Part.LAYOUT,
    N_("Which sheet of the workbook to read."))
SEPARATOR: Setting[str] = _reading(
    "separator", N_("Separator"), _detected(_SEPARATORS), Part.LAYOUT, N_("The character between the cells of a line."))
ENCODING: Setting[str] = _reading(
    "encoding", N_("Encoding"), _detected(ENCODINGS), Part.ROWS,
    N_("Try another if the column names look wrong."))
HEADER: Setting[int | None] = _reading(
    "header", N_("Header line"), Number(0, 999, whole=True, blank=N_("auto")), Part.LAYOUT,
    N_("The line with the column names, or 0 for none."))
DECIMAL: Setting[str] = _reading(
    "decimal", N_("Decimal mark"), _detected({".": N_("Point: 1,234.5"), ",": N_("Comma: 1.234,5")}), Part.ROWS,
    N_("How numbers are written."))
DATES: Setting[str] = _reading(
    "dates", N_("Date order"), _detected({"day": N_("Day first"), "month": N_("Month first")}), Part.ROWS,
    N_("How to read 01/02/2024."))
READING: tuple[Setting[Any], ...] = (SHEET, SEPARATOR, ENCODING, HEADER, DECIMAL, DATES)

FEATURES: Setting[tuple[int, ...] | None] = _data(
    "x", "x", Numbers(Number(0, MAX_COLUMNS - 1, whole=True), most=MAX_FEATURES), None, Part.COLUMNS,
    depends_on=Part.TABLE, group=N_("Data"), chip=False, help=N_("The columns to predict from."))
TARGET: Setting[int | None] = _data(
    "y", "y", _COLUMN, None, Part.COLUMNS, depends_on=Part.TABLE, group=N_("Data"), chip=False,
    help=N_("The column to predict."))
# Links from before Line fit and Classify could take any number of features lack this, and so keep their meaning.
MULTIPLE: Setting[bool] = _data(
    "multiple", N_("Use every chosen column"), Switch(), False, Part.COLUMNS, depends_on=Part.TABLE, when=never)
POSITIVE: Setting[str] = _data(
    "positive", N_("Class"), Text(500), "", Part.ROWS, depends_on=Part.TABLE, when=never,
    help=N_("The class that counts as 1. All the others count as 0."))
SHOW_READING = Setting(
    "reading", N_("Change how it is read"), Switch(), False, Part.VIEW, depends_on=Part.SOURCE, when=never)
KEEP: Setting[tuple[int, ...] | None] = _data(
    "keep", N_("Restored lines"), Numbers(Number(1, 10 * MAX_ROWS, whole=True), most=1000), None, Part.ROWS,
    depends_on=Part.TABLE, when=never)
EDITS: Setting[str] = _data(
    "edits", N_("Edited points"), Text(6000), "", Part.EDITS, depends_on=Part.TABLE | Part.COLUMNS | Part.ROWS)

GENERATOR = (
    _generating("slope", N_("True slope"), _SIZED, 1.5, N_("The slope of the line that generates the points.")),
    _generating("offset", N_("True intercept"), _SIZED, 2.0, N_("That line's height at x = 0.")),
    _generating("noise", N_("Noise"), Number(0, 1e12), 1.0, N_("The standard deviation of the noise added to y.")),
    _generating("rows", N_("Examples"), Number(2, 1_000_000, whole=True), 100, N_("How many points to make.")),
    _generating("x_range", N_("x from, to"), Numbers(_SIZED, 2, 2), (-2.0, 3.0),
    N_("The x values are spread evenly over this range.")),
    _generating("data_seed", N_("Data seed"), SEEDS, 0, N_("Another seed makes other points.")),
)

SCALING: Setting[str] = _data(
    "scaling", N_("Scaling"), Choice({"none": N_("None"), "centre": N_("Centred"), "standardise": N_("Standardised")}),
    "none", Part.RUN, group=N_("Fit"), on_upload="standardise",
    help=N_(
        "Use x as it is, subtract its mean (centred), or also divide by its standard deviation (standardised). "
        "Results are in the original units."))
LOSS = Setting(
    "loss", N_("Loss"), Choice(LOSSES), "mse", Part.LOSS_SURFACE, group=N_("Fit"), when=uses_data,
    help=N_(
        "The squared errors all have the same best fit, but need different learning rates. Absolute error is less "
        "affected by outliers."))
INTERCEPT = Setting(
    "intercept", N_("Fit an intercept"), Switch(), True, Part.PARAMETERS, group=N_("Fit"), when=uses_data,
    help=N_("Without one, the fit passes through the origin."))

DEGREE = Setting(
    "degree", N_("Degree"), Number(1, 12, whole=True), 1, Part.PARAMETERS, slider=Slider(1, 12, 1),
    help=N_("The highest power of x in the model. Degree 1 is a straight line, and a higher degree can bend more."))
L2 = Setting(
    "l2", N_("L2 regularisation (λ)"), Number(0, 1e12), 0.0, Part.LOSS_SURFACE, slider=Slider(1e-5, 10),
    help=N_("λ times the sum of the squared weights is added to the loss (ridge). Type 0 for none."))
CENTRE = Setting(
    "centre", N_("Centre x before taking powers"), Switch(), True, Part.PARAMETERS, group=N_("Fit"),
    when=lambda settings: settings[DEGREE] > 1 and settings[INTERCEPT],
    help=N_("When x is far from zero its powers are highly correlated, which makes gradient descent slow."))
VALIDATION_FRACTION = Setting(
    "held_out", N_("Validation fraction"), Number(0, 0.99), 0.0, Part.ROWS, group=N_("Validation set"), chip=False,
    help=N_("These examples are not used for training, so their loss estimates how the model would do on new data."))
SPLIT_SEED = Setting(
    "split_seed", N_("Split seed"), SEEDS, 0, Part.ROWS, group=N_("Validation set"),
    when=lambda settings: settings[VALIDATION_FRACTION] > 0, help=N_("Another seed chooses other validation examples."))

AXES: Setting[tuple[int, ...] | None] = Setting(
    "axes", N_("Parameters on the contour plot"), Numbers(Number(0, 99, whole=True), 2, 2), None, Part.VIEW,
    Part.AXES_MEANING, when=never)
POINTS = Setting(
    "points", N_("What the data plot shows"), Choice({"fixed": N_("Data and line"),
    "editable": N_("Edit the points")} | FIT_PLOTS), "fixed", Part.VIEW)
PREDICT = Setting("predict", N_("New inputs"), Text(2000), "", Part.VIEW, Part.AXES_MEANING,
    help=N_("Put ; between inputs."))
LIST_FROM = Setting("list_from", N_("List from entry"), Number(1, 10 * MAX_ROWS, whole=True), 1, Part.VIEW,
    Part.AXES_MEANING, when=never)
CHOOSING: tuple[Setting[Any], ...] = (
    DATA, FILE, DIGEST, *READING, FEATURES, MULTIPLE, TARGET, KEEP, *GENERATOR, EDITS, LIST_FROM, SHOW_READING)
# fmt: on
FITTING: tuple[Setting[Any], ...] = (SCALING, LOSS, INTERCEPT)
