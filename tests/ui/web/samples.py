"""Invented papers, and a stand-in for a site that the chat must never contact."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from rag import Paper

QUILLNET = Paper(
    title="QuillNet: Sparse Attention for Long Manuscripts",
    abstract=(
        "Long manuscripts overwhelm dense attention. We introduce QuillNet, a sparse attention "
        "model for handwritten manuscripts that runs in $O(n \\log n)$ time. QuillNet lowers the "
        "character error rate to 3.1% on the Vellum benchmark. A page costs between $5 and $10."
    ),
    authors=("A. Author", "B. Author"),
    venue="ICML",
    year=2023,
    url="https://example.org/quillnet",
)
TIDECAST = Paper(
    title="TideCast: Forecasting Harbour Floods",
    abstract=(
        "Harbour floods are hard to forecast. We propose TideCast, a graph model of tide gauges. "
        "TideCast warns of floods 14 hours ahead in 9 harbours."
    ),
    authors=("C. Writer",),
    venue="NeurIPS",
    year=2024,
)
BEECOUNT = Paper(
    title="BeeCount: Counting Bees from Audio",
    abstract=(
        "Beekeepers lack a cheap way to count bees. We present BeeCount, which estimates the size "
        "of a colony from hive audio. BeeCount is within 6% of a manual count."
    ),
    venue="NeurIPS",
    year=2023,
)
PAPERS = (QUILLNET, TIDECAST, BEECOUNT)
MOSSMAP = Paper(
    title="MossMap: Mapping Moss by Drone",
    abstract="We introduce MossMap, which maps moss from drone images. MossMap covers 52 bogs.",
)


def write_jsonl(file, *papers):
    records = (paper.to_dict() if isinstance(paper, Paper) else paper for paper in papers)
    file.write_text("".join(json.dumps(record) + "\n" for record in records))
    return file


def hostile(url):
    return (
        f'![x]({url}/image) <img src="{url}/img" onerror="window.hacked=1"> [1]: {url}/definition '
        f'[click](javascript:window.hacked=1) <b style="background:url({url}/style)">bold</b> '
        "${window.hacked=1} {{7*7}} <form><input></form>"
    )


@contextmanager
def elsewhere():
    """A loopback server: its URL, and the paths that were asked of it."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(204)
            self.end_headers()

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()
