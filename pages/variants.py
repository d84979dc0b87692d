from gdviz.scenes.results import fit_table, race_table
from gdviz.ui import data, results, text
from gdviz.ui.page import Page
from gdviz.ui.share import share

page = Page(
    "variants",
    "Batch reads every row for each update, stochastic reads one, and mini-batch a few. "
    "Switch the clock to epochs and the winner changes.",
)

with page.bar:
    data.data_controls(page)
    page.control("batch_size", 90)
    page.control("clock", 120)
    page.more(
        "fan", "band", "racers", "intercept", "rates", "steps", "scaling", "sampling", "seed", "optimiser", "schedule",
        "beta", "decay", "beta1", "beta2", "start", "loss", "tol",
    )  # fmt: skip
    page.experiments()
    share(page)

if page.study and page.show_results:
    text.table(race_table(page.study), "How each variant did")
    text.table(fit_table(page.study), "The fits beside the exact answer")
    page.maths()
data.file_report(page)
if page.study and page.show_results:
    results.predictions(page, page.study)
page.close()
