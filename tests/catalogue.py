"""`make words`: bring each language's gdviz.po into line with the source, and compile it to gdviz.mo.

`make words ARGS=fr` starts a new language.
"""

import io
import sys
from datetime import UTC, datetime

from babel.messages import Catalog, mofile, pofile
from babel.messages.extract import extract_from_dir

from gdviz import folders
from gdviz.course.lesson_file import read_lessons
from gdviz.page_parts.credits import sources

LOCALE = folders.PACKAGE / "locale"
_SOURCES = [("**.py", "python"), ("**.js", "javascript")]
_MARKERS = {"_": None, "N_": None, "ngettext": (1, 2)}


def translatable_texts(path):
    """Each text of a lesson file that has a word in it, once, exactly as it is looked up when shown."""
    texts = (text for one in read_lessons(path) for text in (one.unit, one.title, one.text, *one.question.choices))
    return (text for text in dict.fromkeys(texts) if any(map(str.isalpha, text)))


def template():
    """Every text that can be translated, with the files in which it stands."""
    found = Catalog()
    for file, _line, text, notes, _context in extract_from_dir(
        folders.PACKAGE, _SOURCES, keywords=_MARKERS, comment_tags=["Translators:"]
    ):
        found.add(text, locations=[(f"gdviz/{file}", None)], auto_comments=notes)
    for path in sorted(folders.DATA.iterdir()):
        for text in _prose(path):
            found.add(text, locations=[(f"data/{path.name}", None)])
    return found


def _prose(path):
    if path.suffix == ".csv":
        return [name for name in path.read_text(encoding="utf-8").partition("\n")[0].split(",") if len(name) > 2]
    if path.stem == "sources":
        return [text for source in sources().values() for text in (source.text, *source.links)]
    return translatable_texts(path)


def po_file(code):
    return LOCALE / code / "LC_MESSAGES" / "gdviz.po"


def read(code):
    with po_file(code).open("rb") as file:
        return pofile.read_po(file, code, abort_invalid=True)


def compiled(catalogue):
    mofile.write_mo(content := io.BytesIO(), catalogue)
    return content.getvalue()


def update(code):
    """A changed text keeps its old translation, marked fuzzy. That is not used until the mark is removed."""
    nobody = dict.fromkeys(("version", "msgid_bugs_address", "last_translator", "language_team"), " ")
    new = Catalog(code, header_comment="", project="gdviz", revision_date=datetime.now(UTC), fuzzy=False, **nobody)
    catalogue = read(code) if po_file(code).exists() else new
    catalogue.update(template(), update_creation_date=False)
    po_file(code).parent.mkdir(parents=True, exist_ok=True)
    with po_file(code).open("wb") as file:
        pofile.write_po(file, catalogue, width=0, include_lineno=False, ignore_obsolete=True)
    po_file(code).with_suffix(".mo").write_bytes(compiled(read(code)))
    print(f"{code}: {sum(one.fuzzy or not all(forms(one.string)) for one in catalogue if one.id)} left to translate")


def forms(text):
    """A text's singular and plural forms, or the text alone."""
    return list(text) if isinstance(text, tuple | list) else [text or ""]


if __name__ == "__main__":
    for language in sys.argv[1:] or sorted(path.name for path in LOCALE.iterdir()):
        update(language)
