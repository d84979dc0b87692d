"""Which plot shows the data with the fit moving over it: a line or curve, a boundary, or predicted against actual."""

import numpy as np

from gdviz.core.fit import as_fit, fit_in
from gdviz.scenes.model_plots import boundary_plot, curve_plot, line_plot
from gdviz.scenes.picture import Picture, Plot
from gdviz.scenes.prediction_plots import predicted_plot, residual_plot
from gdviz.scenes.rows import DataInfo


def data_plots(picture: Picture) -> list[Plot]:
    """The plot of the problem's data, if it has any."""
    if not (fit := fit_in(picture.problem)):
        return []
    return [data_plot(picture, DataInfo(classes=tuple(map(str, np.ravel(fit.classes))) or DataInfo.classes))]


def data_plot(picture: Picture, info: DataInfo, as_curve: bool = False, view: str = "") -> Plot:
    """The plot that suits the model and the number of features. With `as_curve`, even a line is drawn as a curve.

    A `view` of "residuals" or "predictions" asks for that plot instead.
    """
    fit = as_fit(picture.problem)
    features, classes = len(fit.x_names), fit.loss_function.classifies
    if view == "residuals":
        return residual_plot(picture, fit, info)
    if features == 1 and len(info.classes) == 2 and view != "predictions":
        return (curve_plot if as_curve or classes or fit.degree != 1 else line_plot)(picture, fit, info)
    if features == 2 and classes and view != "predictions":
        return boundary_plot(picture, fit, info)
    return predicted_plot(picture, fit, info)
