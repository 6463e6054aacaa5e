"""What a run is about. tests/run passes its flags on to system tests through these variables."""

import os
from pathlib import Path

from harness.databases import ENGINES

REPOSITORY = Path(__file__).resolve().parents[2]


def binary() -> Path:
    return Path(os.environ.get("VARVE_TEST_BINARY", REPOSITORY / "build/dev/varve")).absolute()


def engines() -> list[str]:
    return os.environ.get("VARVE_TEST_ENGINES", ",".join(ENGINES)).split(",")
