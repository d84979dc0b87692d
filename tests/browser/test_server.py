"""The safe defaults, the player's route, and the ways of starting the app."""

import json
import os
import subprocess
import sys
import time
from http.client import HTTPConnection

import psutil
import pytest
from playwright.sync_api import expect

from tests.harness import ROOT, Server


def listens_locally(server):
    listening = [one.laddr.ip for one in psutil.Process(server.process.pid).net_connections() if one.status == "LISTEN"]
    return bool(listening) and set(listening) <= {"127.0.0.1", "::1"}


def call(server, method, path, body=None, headers=None):
    connection = HTTPConnection("localhost", server.port)
    connection.request(method, path, body, headers or {})
    response = connection.getresponse()
    return response.status, response.read() if response.status != 101 else b""


def test_the_route_asks_for_a_token_and_checks_its_input(visit, server):
    tab = visit("/line-fit")
    with tab.page.expect_request("**/gdviz/gesture") as request:
        tab.type("Learning rate", "0.2")
    token = request.value.post_data_json["token"]

    def ask(gesture, token=token):
        status, body = call(server, "POST", "/gdviz/gesture", json.dumps({"token": token, "gesture": gesture}))
        return status, json.loads(body).get("error", "")

    assert ask({"kind": "start", "x": 1, "y": 1}) == (200, "")
    assert ask({"kind": "start", "x": 1, "y": 1}, token="guess")[0] == 403
    assert "1,000,000" in ask({"kind": "set", "changes": {"steps": "1e9"}})[1]
    odd = [
        [],
        {},
        {"kind": []},
        {"kind": "rate", "x": -1},
        {"kind": "start", "x": float("nan")},
        {"kind": "start", "x": 10**400},
    ]
    odd += [
        {"kind": "set", "changes": {"lr": 1}},
        {"kind": "set", "changes": {"no": "1"}},
        {"kind": "move", "row": "a"},
    ]
    assert all(ask(gesture)[1] for gesture in odd)
    assert [call(server, "POST", "/gdviz/gesture", body)[0] for body in ("{", "[" * 9000, " " * 30_000)] == [
        400,
        400,
        413,
    ]
    assert call(server, "GET", "/gdviz/assets/1/cli.py")[0] == 404


@pytest.mark.parametrize(("host", "status"), [("localhost", 101), ("rebound.example", 403)])
def test_only_local_names_may_connect(server, host, status):
    upgrade = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    headers = upgrade | {"Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==", "Host": host, "Origin": f"http://{host}"}
    assert call(server, "GET", "/_stcore/stream", headers=headers)[0] == status


IMPATIENT = """
import weakref
from gdviz import cli
from gdviz.server import lifespan, visitors
from gdviz.tables.table import Table
visitors.GRACE_SECONDS = lifespan._SWEEP_SECONDS = 0.5
make = Table.__init__
Table.__init__ = lambda self, *given: weakref.finalize(self, print, "table freed", flush=True) and make(self, *given)
cli.main()
"""


@pytest.mark.parametrize("page", ["line-fit", "variants"])
def test_the_last_visitor_to_leave_takes_their_upload_with_them(visit, page):
    with Server([sys.executable, "-c", IMPATIENT, "--no-browser", "--port"]) as server:
        tab = visit(f"/{page}", at=server)
        tab.upload("mine.csv", b"a,b,c\n2,3,5\n7,1,4\n4,8,2\n9,9,1")
        expect(tab.page.get_by_text("4 used")).to_be_visible()
        if page == "variants":
            tab.button("Columns").click()
            expect(tab.page.locator(".st-key-field-y")).to_be_visible()
        assert "freed" not in server.output()
        tab.page.context.close()
        deadline = time.monotonic() + 15
        while "table freed" not in server.output():
            assert time.monotonic() < deadline
            time.sleep(0.2)


def test_streamlit_run_is_safe_too(visit):
    with Server(
        [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless=true", "--server.port"]
    ) as server:
        tab = visit("/variants", at=server)
        assert listens_locally(server)
        expect(tab.page.get_by_text("Deploy")).to_have_count(0)
        titles = tab.page.locator(".modebar-btn").evaluate_all("buttons => buttons.map((one) => one.dataset.title)")
        assert set(titles) == {"Zoom", "Pan", "Zoom in", "Zoom out", "Reset the zoom"}


def test_the_installed_wheel_runs_from_any_folder(visit, tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT], check=True)
    target, (wheel,) = tmp_path / "site", tmp_path.glob("*.whl")
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--target", target, wheel], check=True
    )
    assert {path.name.partition("-")[0] for path in target.iterdir()} == {"gdviz", "bin"}
    command = [sys.executable, target / "bin" / "gdviz", "--no-browser", "--port"]
    with Server(command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(target)}) as server:
        tab = visit("/line-fit?lesson=7", at=server)
        expect(tab.page.get_by_text("A flat loss")).to_be_visible()
        assert listens_locally(server)
