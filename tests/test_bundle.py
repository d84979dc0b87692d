"""Modules joined into one script do what they did apart, as Node.js runs them."""

import shutil
import subprocess

import pytest

from gdviz import folders
from gdviz.exports.html_page import bundle
from gdviz.hosts.static.publish import WEB

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="No Node.js on PATH.")
MODULES = {
    "a.js": 'const own = "a";\nconsole.log(own);\nexport const two = 2;\nexport async function later() {}\n',
    "b.js": 'import { two } from "./a.js";\nconst own = "</script>";\nexport class B {\n  value = own + two;\n}\n',
    "main.js": 'import "./a.js";\nimport {\n  later,\n  two as own,\n} from "./a.js";\nimport { B } from "./b.js";\n'
    "console.log(new B().value, own, later.name);\n",
}


def node(*arguments, script=None):
    return subprocess.run(["node", *arguments], input=script, capture_output=True, encoding="utf-8", check=True).stdout


def test_a_bundle_prints_what_its_modules_print(tmp_path):
    for name, source in (MODULES | {"package.json": '{"type": "module"}'}).items():
        (tmp_path / name).write_text(source)
    script = bundle("main.js", tmp_path)
    assert "</script" not in script
    assert node("--input-type=module", script=script) == node(tmp_path / "main.js") == "a\n</script>2 2 later\n"


@pytest.mark.parametrize("entry", ["host.js", "worker.js"])
def test_the_published_copy_uses_no_form_of_import_or_export_that_is_left_behind(entry):
    assert node("--check", "--input-type=commonjs", script=bundle(entry, folders.PLAYER, WEB)) == ""
