from gdviz.ui import results
from gdviz.ui.page import Page
from gdviz.ui.share import share

page = Page(
    "parabola",
    "Each step goes downhill by the slope times the learning rate η, so the steps shrink as the curve flattens. "
    "Drag the rate past “best”, then past “limit”.",
)

with page.bar:
    page.controls("a", "b", "c", width=80)
    page.control("formula", 230, placeholder="x^4 - 2x^2 + x/2")
    page.control("steps", 110)
    page.more("start", "schedule", "tol")
    page.experiments()
    share(page)

page.maths()
if page.study and page.show_results:
    results.step_log(page.study)
page.close()
