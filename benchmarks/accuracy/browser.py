"""Runs page.html in headless Chromium, served from this process on the loopback address alone."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import Empty, Queue
from typing import Any

HERE = Path(__file__).parent
PATIENCE = 300
"""Seconds for one picture."""
_NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome")
_FLAGS = [
    "--headless",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--no-first-run",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


def _server(job: dict[str, Any], folders: dict[str, Path], posted: Queue[tuple[str, bytes]]) -> ThreadingHTTPServer:
    roots = {"page": HERE, "three": HERE.parent / "node_modules" / "three", **folders}

    class Handler(SimpleHTTPRequestHandler):
        extensions_map = {".js": "text/javascript", ".mjs": "text/javascript"}  # noqa: RUF012

        def translate_path(self, path: str) -> str:
            root, _, rest = path.lstrip("/").partition("/")
            self.directory = str(roots.get(root, HERE))
            return super().translate_path(f"/{rest}")

        def do_GET(self) -> None:
            if self.path != "/job":
                return super().do_GET()
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(job).encode())
            return None

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response(204)
            self.end_headers()
            posted.put((self.path, body))

        def log_message(self, *_: object) -> None:
            pass

    return ThreadingHTTPServer(("127.0.0.1", 0), Handler)


def three_js_pictures(job: dict[str, Any], folders: dict[str, Path]) -> list[bytes]:
    """Premultiplied RGBA, bottom row first, for each of the job's shots. Their addresses start in `folders`."""
    program = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _NAMES)), None)
    if program is None:
        sys.exit("Chromium was not found. Install it, or name its program in the variable CHROMIUM.")
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    posted: Queue[tuple[str, bytes]] = Queue()
    with _server(job, folders, posted) as server, tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page = f"http://127.0.0.1:{server.server_port}/page/page.html"
        command = [program, *_FLAGS, *as_root, f"--user-data-dir={profile}", page]
        browser = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        try:
            return [_next_picture(posted) for _ in job["shots"]]
        finally:
            browser.terminate()
            browser.wait()
            server.shutdown()


def _next_picture(posted: Queue[tuple[str, bytes]]) -> bytes:
    try:
        path, body = posted.get(timeout=PATIENCE)
    except Empty:
        sys.exit(f"Chromium sent no picture in {PATIENCE} s.")
    if path != "/picture":
        sys.exit(f"three.js failed: {body.decode(errors='replace')}")
    return body
