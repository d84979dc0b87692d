"""Where each shipped example comes from, and its licence."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from html import escape

from gdviz import folders
from gdviz.i18n import _
from gdviz.settings.data_settings import DATA, uses_data
from gdviz.settings.setting import Settings


@dataclass(frozen=True)
class Credit:
    """The credit for an example. `links` has each web address under its label."""

    text: str
    links: dict[str, str] = field(default_factory=dict)

    def html(self) -> str:
        links = " · ".join(
            f'<a href="{escape(url)}" target="_blank" rel="noopener" style="color: inherit">{escape(_(label))}</a>'
            for label, url in self.links.items()
        )
        heading = escape(_("Source of the data:"))
        return f'<p class="gd-note gd-credit"><b>{heading}</b> {escape(_(self.text))} {links}</p>'

    def plain(self) -> str:
        return "\n".join([self.text, *(f"{label} <{url}>" for label, url in self.links.items())])


@cache
def sources() -> dict[str, Credit]:
    """The source of each example, under the example's name."""
    entries = tomllib.loads((folders.DATA / "sources.toml").read_text(encoding="utf-8"))
    return {name: Credit(**entry) for name, entry in entries.items()}


def credit_html(settings: Settings) -> str:
    """The credit for the example in use, or nothing if there is none."""
    source = sources().get(settings[DATA]) if uses_data(settings) else None
    return source.html() if source else ""
