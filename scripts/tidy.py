"""Runs clang-tidy, except on sources that have passed before with the same input.

    tidy.py COMPILE_COMMANDS CACHE_FOLDER FILE...

A pass is remembered by a hash of the source, the project's headers that it reaches, its flags, the checks
and clang-tidy's version. Nothing in that depends on where the checkout is, or how it is optimised.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TIDY = "clang-tidy-19"
INCLUDE = re.compile(r'^#include ["<](.+)[">]', re.MULTILINE)


@cache
def includes(file: Path) -> list[Path]:
    folders = (file.parent, ROOT / "src", ROOT / "include", ROOT / "tests")
    names = INCLUDE.findall(file.read_text(encoding="utf-8"))
    return [(folder / name).resolve() for name in names for folder in folders if (folder / name).is_file()]


def reached_from(source: Path) -> set[Path]:
    reached, waiting = set(), [source]
    while waiting:
        if (file := waiting.pop()) not in reached:
            reached.add(file)
            waiting += includes(file)
    return reached


def meaningful_flags(command: str) -> list[str]:
    """The flags that decide what the source says."""
    words = shlex.split(command.replace("-isystem ", "-isystem"))
    flags = [word for word in words if word.startswith(("-I", "-isystem", "-D", "-std"))]
    return [flag for flag in flags if flag not in ("-DNDEBUG", "-D_GLIBCXX_ASSERTIONS")]


def fingerprint(source: Path, flags: list[str], version: str) -> str:
    # A library's own definitions come and go with the layers that a target links.
    stable = [flag.replace(str(ROOT), "") for flag in flags if flag.startswith(("-DVARVE", "-std"))]
    digest = hashlib.sha256(repr((version, stable)).encode())
    checks = [folder / ".clang-tidy" for folder in source.parents if folder.is_relative_to(ROOT)]
    for file in sorted(reached_from(source)) + [file for file in checks if file.exists()]:
        digest.update(repr((str(file.relative_to(ROOT)), file.read_bytes())).encode())
    return digest.hexdigest()


def passes(source: Path, flags: list[str], mark: Path) -> bool:
    done = subprocess.run(
        [TIDY, "--quiet", source, "--", *flags], capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        print(done.stdout or done.stderr, end="", flush=True)
        return False
    mark.touch()
    return True


def sources_for(files: list[Path], compiled: list[Path]) -> list[Path]:
    """A header is checked through a source that includes it, by preference its own."""
    sources = [file for file in files if file.suffix == ".cpp"]
    for header in (file for file in files if file.suffix == ".hpp"):
        candidates = [*sources, header.with_suffix(".cpp"), *compiled]
        sources.append(next((c for c in candidates if c.exists() and header in reached_from(c)), header))
    return list(dict.fromkeys(sources))


def main(commands: Path, marks: Path, *files: Path) -> int:
    flags = {
        Path(each["file"]): meaningful_flags(each["command"]) for each in json.loads(commands.read_bytes())
    }
    version = subprocess.check_output([TIDY, "--version"], text=True).strip().splitlines()[0]
    marks.mkdir(parents=True, exist_ok=True)

    sources = sources_for(
        [file.resolve() for file in files], [file for file in flags if file.suffix == ".cpp"]
    )
    jobs = []
    for source in sources:
        own = flags.get(source, flags[ROOT / "src/main.cpp"])
        if not (mark := marks / fingerprint(source, own, version)).exists():
            jobs.append((source, own, mark))
    print(f"clang-tidy: {len(jobs)} to check, {len(sources) - len(jobs)} unchanged", flush=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda job: passes(*job), jobs))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
