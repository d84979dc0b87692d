"""What each column of a table can be used for, and the reason where it cannot be used."""

from functools import cached_property

import numpy as np

from gdviz.i18n import _, language
from gdviz.tables.body import Body
from gdviz.tables.categories import MOST_TYPOS, Categories, to_categories, value_key
from gdviz.tables.cells import Cells
from gdviz.tables.data import ReadError
from gdviz.tables.kinds import MAX_VALUES, NUMBER, TEXT, kind_of
from gdviz.tables.lines import quoted


class ColumnUses:
    """Finds the text features and the labels. In a very large table, some are judged by their sample until chosen."""

    def __init__(self, body: Body) -> None:
        self._body = body
        self._found: dict[tuple[int, bool], Categories | None] = {}
        self._obstacles: dict[tuple[int, str], str] = {}
        self._variety = [len(set(map(value_key, sample)) - {""}) for sample in body.samples]
        few = (at for at, count in enumerate(self._variety) if count <= MAX_VALUES + MOST_TYPOS)
        self.possible = [at for at in few if body.kinds[at] in (TEXT, NUMBER)]  # These could be categories.

    def categories(self, at: int, is_label: bool = False) -> Categories:
        """The whole of a column as a text feature or a label. One that was judged by its sample may yet be refused."""
        body = self._body
        if at in (self.labels if is_label else self.text_features):
            found = self._found.get((at, is_label)) or to_categories(body, at, next(body.texts([at])), is_label)
            if found:
                return found
        if is_label:
            message = _("“{name}” does not hold 2 to {limit} values that repeat. Choose a column that does as y.")
        else:
            message = _("“{name}” has more than {limit} different values. Choose another column.")
        raise ReadError(message.format(name=body.layout.names[at], limit=MAX_VALUES))

    def _search(self, kinds: tuple[str, ...], is_label: bool) -> dict[int, Categories]:
        body = self._body
        read, unread = body.searchable([at for at in self.possible if body.kinds[at] in kinds])
        for at, cells in zip(read, body.texts(read) if read else (), strict=True):
            self._found[at, is_label] = to_categories(body, at, cells, is_label)
        found = {at: self._found[at, is_label] for at in read}
        found |= {at: to_categories(body, at, Cells.of(body.samples[at]), is_label) for at in unread}
        return {at: one for at, one in found.items() if one and len(one.values) > 1}

    @cached_property
    def text_features(self) -> dict[int, Categories]:
        """The columns of text that can be x. Some value must repeat, or the fit would only copy y."""
        found = self._search((TEXT,), is_label=False)
        return {at: one for at, one in found.items() if one.counts.max() > 1 and (~one.rare).sum() <= MAX_VALUES}

    @cached_property
    def labels(self) -> dict[int, Categories]:
        """The columns that can be the y of a classifier: two values, or up to 20 words or whole numbers that repeat."""

        def is_label(at: int, found: Categories) -> bool:
            classes = np.array(found.values)[~found.rare]
            are_names = self._body.kinds[at] == TEXT or all(value.lstrip("-").isdigit() for value in classes)
            return len(classes) == 2 or (are_names and len(classes) <= min(MAX_VALUES, found.counts.sum() / 2))

        return {at: one for at, one in self._search((TEXT, NUMBER), is_label=True).items() if is_label(at, one)}

    def obstacle(self, at: int) -> str:
        """Why a column cannot be a feature, in a sentence, or "" if it can."""
        if (at, language.get()) not in self._obstacles:
            self._obstacles[at, language.get()] = self._find_obstacle(at)
        return self._obstacles[at, language.get()]

    def _find_obstacle(self, at: int) -> str:
        body, name = self._body, self._body.layout.names[at]
        is_whole = len(body.sampled) == body.count(body.own)
        words = [cell for cell in body.samples[at] if kind_of(cell) == TEXT] if body.kinds[at] == TEXT else []
        if at in self.text_features:
            return ""
        if body.kinds[at] != TEXT:
            try:
                body.convert(at, Cells.of(body.samples[at]))
            except ReadError:
                try:  # The whole column may settle it, and knows the line.
                    next(body.read([at]))
                except ReadError as error:
                    return str(error)
            sentence = _("“{name}” does not vary.") if is_whole and self._variety[at] == 1 else ""
        elif not words:
            sentence = _("“{name}” is empty.") if is_whole else _("“{name}” is empty in nearly every row.")
        elif (found := self._found.get((at, False))) and len(found.values) == 1:
            sentence = _("“{name}” does not vary.")
        elif found and len(found.values) <= MAX_VALUES:
            sentence = _("“{name}” holds text such as {text}, with a different value in every row.")
        else:
            sentence = _("“{name}” holds text such as {text}, with more than {limit} different values.")
        example = max(words, key=lambda word: any(map(str.isdigit, word)), default="")  # It may be meant as a number.
        return sentence.format(name=name, text=quoted(example), limit=MAX_VALUES)
