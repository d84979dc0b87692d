from gdviz.scenes.results import race_table
from gdviz.ui import data, text
from gdviz.ui.page import Page
from gdviz.ui.share import share

page = Page(
    "optimisers",
    "Momentum (the arrow) keeps its speed along a valley; Adam scales each direction's step. Pick a racer to tune it.",
)

with page.bar:
    page.control("landscape", 205)
    page.controls("narrowness", width=95)
    page.controls("formula", width=220)
    data.data_controls(page)
    with page.popover("Racers") as is_open:
        if is_open:
            page.control("racers", 330)
    page.more("steps", "start", "schedule", "beta", "decay", "beta1", "beta2", "tol", "scaling", "loss", "intercept")
    page.experiments()
    share(page)

page.maths()
if page.study and page.show_results:
    text.table(race_table(page.study), "How each optimiser did")
data.file_report(page)
page.close()
