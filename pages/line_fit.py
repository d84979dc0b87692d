from gdviz.scenes.results import fit_table
from gdviz.ui import data, results, text
from gdviz.ui.page import Page
from gdviz.ui.share import share

page = Page(
    "line-fit",
    "Every line is one point on the map, and the best line is the bottom of the bowl. "
    "Drag the line or the start, and watch the other follow.",
)

with page.bar:
    data.data_controls(page)
    page.control("scaling", 135)
    page.more(
        "steps", "start", "loss", "tol", "optimiser", "schedule", "beta", "decay", "beta1", "beta2",
        "batch_size", "sampling", "seed", "intercept",
    )  # fmt: skip
    page.experiments()
    share(page)

if page.study and page.show_results:
    text.table(fit_table(page.study), "The fit beside the exact answer")
    page.maths()
data.file_report(page)
if page.study and page.show_results:
    results.predictions(page, page.study)
page.close()
