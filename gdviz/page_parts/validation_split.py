"""A dataset split into the training set and the validation set."""

from dataclasses import dataclass, replace

import numpy as np

from gdviz import cache
from gdviz.analysis.generalisation import ExampleSet, validation_rows
from gdviz.checks import Array, InputError, Truths
from gdviz.i18n import N_, _
from gdviz.numerics.polynomial import less, round_near
from gdviz.page_parts.dataset import Dataset
from gdviz.settings.data_settings import CENTRE, SPLIT_SEED, VALIDATION_FRACTION
from gdviz.settings.setting import Settings
from gdviz.tables.data import Data

_ONE_CLASS = N_("The training examples are all of one class. Use a smaller validation fraction, or another split seed.")
_LACKS_CLASS = N_("A class has no training examples. Use a smaller validation fraction, or another split seed.")


@dataclass(frozen=True)
class Split:
    """Both parts have had `centre` taken from their features. Nothing in `training` comes from a validation row."""

    key: cache.Key
    training: Data
    validation: ExampleSet
    centre: Array
    is_validation: Truths  # Which of the dataset's rows are in `validation`.


def split_of(dataset: Dataset, settings: Settings) -> Split:
    """A moved point stays in its own part, and a new one is for training."""
    share, seed = settings[VALIDATION_FRACTION], settings[SPLIT_SEED]
    centred = settings.applies(CENTRE) and settings[CENTRE]

    def splitting() -> Split:
        data, before = dataset.data, dataset.unedited
        out = validation_rows(len(before.y), share, seed)
        kept = before.x[~out]
        centre = round_near((kept.min(axis=0) + kept.max(axis=0)) / 2, kept) if centred else np.zeros(kept.shape[1])
        if dataset.edits:
            out = np.array([row < len(out) and out[row] for row in dataset.points])
            out &= (~out).sum() >= 2  # Or there would be nothing to fit.
        rows = ExampleSet(data.x - centre, data.y)
        x, y = rows.take(~out)
        if data.classes and np.ptp(data.y) and not np.ptp(y):
            raise InputError(_(_ONE_CLASS))
        if data.classes and len(data.classes) > 2 and len(np.unique(y)) < len(data.classes):
            raise InputError(_(_LACKS_CLASS))
        names = [*map(less, data.x_names, centre.tolist())]
        return Split(key, replace(data, x=x, y=y, x_names=names), rows.take(out), centre, out)

    key = dataset.key.plus(held_out=share, split_seed=seed if share else 0, centred=centred)
    return cache.remember(key, splitting, lambda __: dataset.data.x.nbytes + dataset.data.y.nbytes)
