"""An npm registry on loopback, which has only the tarballs of one folder.

python3 -m system.registry FOLDER COMMAND...    runs the command with that registry as npm's and Bun's
"""

import json
import os
import subprocess
import sys
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path


def documents(folder: Path, url: str) -> dict[str, bytes]:
    """What to answer for each path."""
    found = {}
    for tarball in folder.glob("*.tgz"):
        with tarfile.open(tarball) as archive:
            file = archive.extractfile("package/package.json")
            assert file
            manifest = json.load(file) | {"dist": {"tarball": url + tarball.name}}
        name, version = manifest["name"], manifest["version"]
        listing = {"name": name, "dist-tags": {"latest": version}, "versions": {version: manifest}}
        found[f"/{name}"] = json.dumps(listing).encode()
        found[f"/{tarball.name}"] = tarball.read_bytes()
    return found


def main(folder: str, *command: str) -> int:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            body = served.get(self.path, b"{}")
            self.send_response(200 if self.path in served else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}/"
        served = documents(Path(folder), url)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        names = ("npm_config_registry", "NPM_CONFIG_REGISTRY", "BUN_CONFIG_REGISTRY")
        return subprocess.call(command, env=os.environ | dict.fromkeys(names, url))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
