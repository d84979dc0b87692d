"""`python -m gdviz` is the `gdviz` command."""

from gdviz.cli import main

main()
