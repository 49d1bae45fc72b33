import hashlib
import json
import os
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from rag.errors import ModelError
from rag.models.cache import cached_folder
from rag.models.embedder import load_embedder
from rag.models.entailment import load_entailment
from rag.settings import Settings
from tests.models import tiny

SCRIPT = """
import os, sys
from rag.errors import ModelError
from rag.models.embedder import load_embedder
from rag.settings import Settings
try:
    print(load_embedder(sys.argv[1], Settings.load()).embed_queries(["memory"]).shape)
except ModelError as error:
    sys.exit(str(error))
print(sorted({"onnx", "huggingface_hub", "torch"} & set(sys.modules)))
"""


class Hub(ThreadingHTTPServer):
    """Serves a folder as the model `owner/tiny`."""

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.folder, self.requests = Path(folder), []
        self.url = f"http://127.0.0.1:{self.server_port}"


class HubHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.command, self.path))
        name = self.path.rsplit("/", 1)[-1]
        if "owner/tiny" not in self.path:
            return self.send_error(404)
        if self.path.startswith("/api/"):
            files = [{"rfilename": file.name} for file in self.server.folder.iterdir()]
            body = json.dumps({"id": "owner/tiny", "sha": "a" * 40, "siblings": files}).encode()
        else:
            body = (self.server.folder / name).read_bytes()
        self.send_response(200)
        self.send_header("X-Repo-Commit", "a" * 40)
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        return self.wfile.write(body if self.command == "GET" else b"")

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path):
    with Hub(tiny.write_model(tmp_path / "published")) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def start(name, url, tmp_path):
    variables = {k: v for k, v in os.environ.items() if not k.startswith("HF_")} | {
        "PYTHONPATH": str(Path(__file__).parents[2]),
        "RAG_MODELS": str(tmp_path / "cache"),
        "HF_HOME": str(tmp_path / "hub"),
        "HF_ENDPOINT": url,
        "no_proxy": "127.0.0.1",
    }
    command = [sys.executable, "-c", SCRIPT, name]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, env=variables, text=True, **pipes)


def test_two_first_runs_download_once_and_a_later_run_is_offline_and_light(hub, tmp_path):
    processes = [start("owner/tiny", hub.url, tmp_path) for _ in range(2)]
    outputs = [process.communicate() for process in processes]
    assert all(out.startswith("(1, 16)") for out, _ in outputs), outputs
    assert sum("model.safetensors: 100%" in progress for _, progress in outputs) == 1
    assert hub.requests.count(("GET", f"/owner/tiny/resolve/{'a' * 40}/model.safetensors")) == 1
    assert all("owner/tiny" in path for _, path in hub.requests)
    hub.requests.clear()
    assert start("owner/tiny", hub.url, tmp_path).communicate() == ("(1, 16)\n[]\n", "")
    assert hub.requests == []


def test_no_network_on_the_first_run_is_one_line(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        [line] = start("owner/tiny", url, tmp_path).communicate()[1].splitlines()
    assert "Cannot download the embedder owner/tiny" in line and "network" in line


def test_an_unknown_model_names_its_setting(hub, tmp_path):
    [line] = start("owner/other", hub.url, tmp_path).communicate()[1].splitlines()
    assert "owner/other" in line and "RAG_EMBEDDER" in line


def test_a_failed_build_leaves_nothing_cached_and_can_be_repeated(tmp_path):
    folder, settings = tiny.write_model(tmp_path / "model"), Settings(models=tmp_path / "cache")
    (tmp_path / "model/model.safetensors").write_bytes(b"cut short")
    with pytest.raises(ModelError, match=r"^Cannot use .* as the embedder: .*RAG_EMBEDDER.*$"):
        load_embedder(folder, settings)
    assert cached_folder(folder, "embedder", settings) is None
    tiny.write_model(tmp_path / "model")
    assert load_embedder(folder, settings).dimension == 16


def test_a_changed_folder_is_prepared_again(tmp_path):
    folder, settings = tiny.write_model(tmp_path / "model"), Settings(models=tmp_path / "cache")
    load_embedder(folder, settings)
    assert cached_folder(folder, "embedder", settings)
    tiny.write_model(tmp_path / "model", "mpnet")
    assert cached_folder(folder, "embedder", settings) is None


def test_a_damaged_cache_says_what_to_delete(tmp_path):
    folder, settings = tiny.write_model(tmp_path / "model"), Settings(models=tmp_path / "cache")
    load_embedder(folder, settings)
    (cached_folder(folder, "embedder", settings) / "model.onnx").write_bytes(b"damaged")
    moved = (tmp_path / "cache").rename(tmp_path / "moved")
    with pytest.raises(ModelError, match=r"Delete .*moved"):
        load_embedder(folder, Settings(models=moved))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"config.json": {"model_type": "gpt2"}}, "gpt2"),
        ({"modules.json": [{"type": "models.Dense", "path": "2_Dense"}]}, "Dense"),
        ({"1_Pooling/config.json": {"pooling_mode_weightedmean_tokens": True}}, "weightedmean"),
    ],
)
def test_a_model_that_would_run_wrongly_is_refused(files, cause, tmp_path):
    folder = tiny.write_model(tmp_path / "model", files=files)
    with pytest.raises(ModelError, match=f"embedder: .*{cause}"):
        load_embedder(folder, Settings(models=tmp_path / "cache"))


def test_a_model_for_another_task_is_refused(tmp_path):
    settings = Settings(models=tmp_path / "cache", entailment=tiny.write_model(tmp_path / "model"))
    with pytest.raises(ModelError, match="labels"):
        load_entailment(settings)


def test_a_missing_folder_and_an_unusable_cache_are_named(tmp_path):
    with pytest.raises(ModelError, match="neither a model's name nor a folder"):
        load_embedder("./missing", Settings(models=tmp_path))
    (tmp_path / "file").touch()
    with pytest.raises(ModelError, match="RAG_MODELS"):
        load_embedder(tiny.write_model(tmp_path / "model"), Settings(models=tmp_path / "file"))
