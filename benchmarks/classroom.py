"""A class on one server, over loopback, speaking Streamlit's own protocol. It stops by itself."""

import argparse
import asyncio
import json
import random
import time
import urllib.request
import uuid

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from benchmarks.report import big_csv
from tests.harness import Server

# Each page, and a box on it with values that few other visitors will have tried.
CONTROLS = {
    "parabola": ("b", lambda: f"{random.uniform(-9, -1):.3f}"),
    "line-fit": ("Scaling", lambda: random.choice(["None", "Centre", "Standardise"])),
    "variants": ("Batch size", lambda: str(random.randint(2, 40))),
    "optimisers": ("Narrowness", lambda: f"{random.uniform(2, 50):.2f}"),
}


class Student:
    def __init__(self, server, page, query=""):
        self.server, self.page, self.query, self.widgets, self.faults = server, page, query, {}, 0
        self.xsrf = uuid.uuid4().hex

    async def __aenter__(self):
        url = f"ws://localhost:{self.server.port}/_stcore/stream"
        self.socket = await connect(url, subprotocols=["streamlit"], max_size=None, proxy=None, ping_interval=None)
        await self.rerun()
        return self

    async def __aexit__(self, *_):
        await self.socket.close()

    async def rerun(self, fill=None):
        """Ask for a rerun and read all that it sends."""
        message = BackMsg()
        message.rerun_script.page_name, message.rerun_script.query_string = self.page, self.query
        if fill:
            fill(message.rerun_script.widget_states.widgets.add())
        await self.socket.send(message.SerializeToString())
        while True:
            reply = ForwardMsg.FromString(await asyncio.wait_for(self.socket.recv(), 120))
            kind = reply.WhichOneof("type")
            if kind == "script_finished":
                return
            if kind == "new_session":
                self.session = reply.new_session.initialize.session_id
            elif kind == "page_info_changed":
                self.query = reply.page_info_changed.query_string
            elif kind == "delta" and (name := reply.delta.new_element.WhichOneof("type")):
                element = getattr(reply.delta.new_element, name)
                self.faults += name == "exception"
                if name == "bidi_component":
                    self.token, self.widgets["player"] = json.loads(element.bytes)["token"], element.id
                elif name in ("text_input", "selectbox", "file_uploader"):
                    self.widgets[element.label] = element.id

    async def request(self, path, body, method="POST", **headers):
        request = urllib.request.Request(self.server.url + path, body, headers, method=method)
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return await asyncio.to_thread(lambda: opener.open(request, timeout=120).read())

    async def change(self):
        """Change the rate or another control, as the browser would. Returns the seconds until the new picture came."""
        began = time.perf_counter()
        if random.random() < 0.5:
            label, value = CONTROLS[self.page]
            await self.rerun(lambda state: state.MergeFrom(type(state)(id=self.widgets[label], string_value=value())))
            return time.perf_counter() - began
        gesture = {"kind": "rate", "x": random.uniform(0.001, 0.02)}
        body = {"token": self.token, "gesture": gesture, "commit": True, "have": []}
        answer = json.loads(await self.request("/gdviz/gesture", json.dumps(body).encode()))
        self.faults += "error" in answer
        waited = time.perf_counter() - began
        synced = json.dumps({"synced": {"token": self.token, "version": answer.get("scene") and answer["version"]}})
        await self.rerun(lambda state: state.MergeFrom(type(state)(id=self.widgets["player"], json_value=synced)))
        return waited if answer.get("scene") else time.perf_counter() - began

    async def upload(self, content):
        file, edge = uuid.uuid4().hex, uuid.uuid4().hex
        head = f'--{edge}\r\nContent-Disposition: form-data; name="f"; filename="big.csv"\r\n\r\n'
        headers = {"Content-Type": f"multipart/form-data; boundary={edge}", "X-Xsrftoken": self.xsrf}
        body = head.encode() + content + f"\r\n--{edge}--\r\n".encode()
        path = f"/_stcore/upload_file/{self.session}/{file}"
        await self.request(path, body, "PUT", Cookie=f"_streamlit_xsrf={self.xsrf}", **headers)

        def fill(state):
            state.id = self.widgets["Upload a table"]
            state.file_uploader_state_value.uploaded_file_info.add(name="big.csv", size=len(content), file_id=file)

        await self.rerun(fill)
        assert "data=upload" in self.query


async def attend(server, page, over, pause, log):
    await asyncio.sleep(random.uniform(0, pause))
    async with Student(server, page) as student:
        while not over.is_set():
            await asyncio.sleep(random.uniform(0.5, 1.5) * pause)
            log.append(1000 * await student.change())
    return student.faults


async def alone(server, page):
    async with Student(server, page) as student:
        waits = []
        for _ in range(40):
            await asyncio.sleep(0.1)
            waits.append(1000 * await student.change())
        return waits


async def longest_run(server):
    async with Student(server, "variants", "steps=1000000&optimiser=adam"):
        pass


async def largest_uploads(server, content):
    async with Student(server, "line-fit") as student:
        for again in range(3):
            await student.upload(content + b"\n" * again)
            await asyncio.sleep(2)


async def main(visitors, seconds):
    random.seed(0)
    content, pages, over, waits = big_csv(2_000_000), list(CONTROLS), asyncio.Event(), []
    with Server() as server:
        process = psutil.Process(server.process.pid)
        lone = np.median([await alone(server, page) for page in pages])
        print(f"A lone visitor: median {lone:.0f} ms")

        def memory():
            return process.memory_info().rss // 2**20

        async def watch(what, work):
            waits.clear()
            began, task, sizes = time.monotonic(), asyncio.ensure_future(work), []
            while not task.done():
                await asyncio.wait([task], timeout=seconds / 10)
                sizes.append(memory())
            task.result()
            middle, high, worst = np.quantile(waits, [0.5, 0.95, 1])
            print(f"{what}, {time.monotonic() - began:.0f} s, {len(waits):,} changes: median {middle:.0f} ms,", end=" ")
            print(f"95th percentile {high:.0f} ms ({high / lone:.1f}× the lone median), worst {worst:.0f} ms")
            print(f"  Memory, MB: {sizes}", flush=True)

        everyone = asyncio.gather(*(attend(server, pages[i % 4], over, 10, waits) for i in range(visitors)))
        await watch(f"{visitors} visitors", asyncio.sleep(seconds))
        await watch("While one more asks for the longest run", longest_run(server))
        await watch("While one more uploads 2,000,000 rows three times", largest_uploads(server, content))
        over.set()
        print(f"Errors: {sum(await everyone) + server.output().count('Traceback')}", flush=True)
        await asyncio.sleep(160)
        print(f"Memory 160 s after all have left: {memory()} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=100, choices=range(1, 501), metavar="N")
    parser.add_argument("--seconds", type=int, default=300, choices=range(20, 1801), metavar="S")
    asyncio.run(main(**vars(parser.parse_args())))
