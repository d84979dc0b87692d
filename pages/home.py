import re

import streamlit as st

from gdviz import settings
from gdviz.study.lessons import course
from gdviz.ui import text
from gdviz.ui.session import page_file
from gdviz.ui.sketches import sketch

WAYS_IN = {
    "parabola": "One number and one rule. Find out what the learning rate does.",
    "line-fit": "Fit a line to an example or to your own file, and see why it worked.",
    "variants": "Batch, stochastic and mini-batch descent race from one start.",
    "optimisers": "Momentum, Adam and others, on famous landscapes or your formula.",
}
st.session_state["url"] = None  # Whatever page comes next is arrived at afresh.

with st.container(key="hero", gap="xsmall"):
    st.html("<h1>Watch gradient descent at work</h1>")
    text.say(
        "Feel the slope, take a step downhill, and repeat. Drag anything: every run says why it did what it did.",
        "lead",
    )

for column, (page, invitation) in zip(st.columns(len(WAYS_IN)), WAYS_IN.items(), strict=True):
    with column.container(border=True, key=f"card-{page}", height="stretch"):
        st.html(sketch(page))
        st.page_link(page_file(page), label=f"{settings.PAGES[page]} →")
        text.say(invitation)

openings = [beat for beat in course() if beat.number == 1]
with st.container(horizontal=True, vertical_alignment="bottom"):
    st.html("<h2>Lessons: predict, then watch</h2>", width="content")
    first = settings.for_link(openings[0].page, openings[0].query | {"present": "1"})
    st.page_link(
        page_file(openings[0].page), label="Present them all", icon=":material/co_present:", query_params=first
    )

with st.container(key="lessons", horizontal=True):
    for beat in openings:
        label = re.sub(
            r"([!-/:-@\[-`{-~])", r"\\\1", f"{beat.lesson}. {beat.title}"
        )  # Escaped, as labels are Markdown.
        st.page_link(
            page_file(beat.page), label=label, query_params=settings.for_link(beat.page, beat.query), width=385
        )
