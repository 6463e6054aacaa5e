"""Prints the package.json of one of varve's npm packages.

manifest.py varve PLATFORM...    the one that people install, which picks one of the others
manifest.py PLATFORM             the one that holds the program for that platform
"""

import json
import sys
from pathlib import Path

SHARED = ("version", "description", "license", "keywords")


def manifest(name: str, *platforms: str) -> dict[str, object]:
    project = json.loads((Path(__file__).parents[1] / "package.json").read_bytes())
    shared = {key: project[key] for key in SHARED} | {"bin": {"varve": "bin/varve"}}
    if platforms:
        natives = {f"{name}-{platform}": project["version"] for platform in platforms}
        return {"name": name, **shared, "man": "share/man/man1/varve.1", "optionalDependencies": natives}
    system, processor = name.split("-")
    return {"name": f"varve-{name}", **shared, "os": [system], "cpu": [processor], "preferUnplugged": True}


if __name__ == "__main__":
    print(json.dumps(manifest(*sys.argv[1:]), indent=2))
