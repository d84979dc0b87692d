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
                    self.token = json.loads(element.bytes)["token"]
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
        await self.rerun()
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


async def attend(server, page, seconds, pause, log):
    end = time.monotonic() + seconds
    await asyncio.sleep(random.uniform(0, pause))
    async with Student(server, page) as student:
        while time.monotonic() + 1.5 * pause < end:
            await asyncio.sleep(random.uniform(0.5, 1.5) * pause)
            log.append((time.monotonic(), 1000 * await student.change()))
    return student.faults


async def hog(server, after, content, spans):
    """One visitor asks for the longest run allowed, and then uploads the most rows allowed."""
    await asyncio.sleep(after)
    began = time.monotonic()
    async with Student(server, "variants", "steps=1000000&optimiser=adam"):
        spans["the longest run"] = began, time.monotonic()
    began = time.monotonic()
    async with Student(server, "line-fit") as student:
        await student.upload(content)
        spans["the largest upload"] = began, time.monotonic() + 1
    return student.faults


async def main(visitors, seconds):
    random.seed(0)
    content, pages = big_csv(2_000_000), list(CONTROLS)
    with Server() as server:
        process, alone, together, spans = psutil.Process(server.process.pid), [], [], {}
        for page in pages:
            await attend(server, page, 4, 0.1, alone)
        lone = np.median([wait for _, wait in alone])
        students = [attend(server, pages[i % 4], seconds, 10, together) for i in range(visitors)]
        everyone = asyncio.gather(*students, hog(server, seconds / 3, content, spans))
        memory = []
        while not everyone.done():
            await asyncio.wait([everyone], timeout=seconds / 10)
            memory.append(process.memory_info().rss // 2**20)
        errors = sum(everyone.result()) + server.output().count("Traceback")
        waits = [wait for _, wait in together]
        print(f"{visitors} visitors, {seconds} s, {len(waits):,} changes, {errors} errors")
        print(f"A lone visitor's median: {lone:.0f} ms")
        middle, high = np.quantile(waits, [0.5, 0.95])
        print(f"In class: median {middle:.0f} ms, 95th percentile {high:.0f} ms ({high / lone:.1f}×; the target is 5×)")
        for what, (begin, end) in spans.items():
            during = [wait for at, wait in together if begin <= at <= end] or [0]
            print(f"During {what} ({end - begin:.0f} s): median {np.median(during):.0f} ms, worst {max(during):.0f} ms")
        print(f"Memory through the class, MB: {memory}")
        await asyncio.sleep(150)
        print(f"Memory 150 s after all have left: {process.memory_info().rss // 2**20} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--visitors", type=int, default=100, choices=range(1, 501), metavar="N")
    parser.add_argument("--seconds", type=int, default=300, choices=range(20, 1801), metavar="S")
    asyncio.run(main(**vars(parser.parse_args())))
