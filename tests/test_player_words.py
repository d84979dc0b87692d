"""The player's and the hosts' JavaScript gets every marked text from Python, in the request's language."""

import gettext

import pytest
from babel.messages.extract import extract_from_file

from gdviz import folders, i18n, protocol

HOSTS = [folders.PACKAGE / "hosts" / name for name in ("notebook", "streamlit", "static/web")]


class Bracketed(gettext.NullTranslations):
    def gettext(self, message):
        return f"⟦{message}⟧"


@pytest.mark.parametrize("host", HOSTS, ids=lambda path: path.name)
def test_python_translates_exactly_the_texts_that_babel_extracts(monkeypatch, host):
    monkeypatch.setitem(i18n.LANGUAGES, "xx", Bracketed())
    scripts = [*folders.PLAYER.glob("*.js"), *host.glob("*.js")]
    extracted = {text for path in scripts for _, text, *_ in extract_from_file("javascript", path)}
    assert {"Play", "Reset {label}"} < extracted
    with i18n.in_language("xx-YY"):
        sent = protocol.translations(host)
        assert (sent["lang"], sent["words"]) == ("xx", {text: f"⟦{text}⟧" for text in extracted})


def test_english_needs_no_words():
    assert protocol.translations(*HOSTS) == {"lang": "en", "names": {"en": "English", "zh": "中文"}, "words": {}}
