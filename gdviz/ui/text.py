"""Putting text on the page as text. Streamlit's own elements would read a column's name as Markdown."""

from html import escape

import streamlit as st


def say(text: str, tone: str = "note") -> None:
    """A paragraph: a "note", a "lead" sentence, or a "problem"."""
    role = ' role="alert"' if tone == "problem" else ""
    st.html(f'<p class="gd-{tone}"{role}>{escape(text)}</p>')


def table(rows: list[list[str]], label: str) -> None:
    """A table whose first row is its header."""
    if not rows:
        return
    head = "".join(f'<th scope="col">{escape(cell)}</th>' if cell else "<td></td>" for cell in rows[0])
    body = "".join("<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in row) + "</tr>" for row in rows[1:])
    st.html(
        f'<div class="gd-table" tabindex="0" role="group" aria-label="{escape(label)}">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )
