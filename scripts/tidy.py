"""Runs clang-tidy, except on sources that have passed before with the same input.

    tidy.py COMPILE_COMMANDS CACHE_FOLDER FILE...

A pass is remembered by a hash of the source, the project's headers that it reaches, its flags, the checks
and clang-tidy's version. Nothing in that depends on where the checkout is, or how it is optimised.

Nearly all of clang-tidy's time goes to the standard headers, so the sources of a folder are joined and
checked as one, as the build compiles them.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TIDY = "clang-tidy-19"
# Only the cross build has its headers, and compiles it with warnings as errors.
NEEDS_MACOS = ROOT / "src/io/macos/system.cpp"
FINDING = re.compile(r"^(/.*?):\d+:\d+: (?:fatal )?error: .*", re.MULTILINE)
# These can be caused by joining sources, so each source that has one is checked again alone.
UNSURE = re.compile(
    r"\[(clang-diagnostic|bugprone-(exception-escape|forward-decl)|readability-\w+-declaration)"
)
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


def run_joined(command: list[str], sources: list[Path], flags: list[str]) -> str:
    """What the command finds in the sources as one file, with each place told in its own source."""
    lines = [
        (source, number, text)
        for source in sources
        for number, text in enumerate(source.read_text(encoding="utf-8").split("\n"), start=1)
    ]
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".cpp", dir=ROOT / "build") as joined:
        joined.write("\n".join(text for _, _, text in lines) + "\n")
        joined.flush()
        arguments = [joined.name, "--", f"-iquote{sources[0].parent}", *flags]
        done = subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)
    if done.returncode == 0:
        return ""
    return re.sub(
        re.escape(joined.name) + r":(\d+)",
        lambda place: "{}:{}".format(*lines[min(int(place[1]), len(lines)) - 1]),
        done.stdout or done.stderr or f"{command[0]} exited {done.returncode}",
    )


def blamed(sources: list[Path], findings: str) -> list[Path]:
    """The sources that the findings are about. If that cannot be told, all of them."""
    files = {Path(file).resolve() for file in FINDING.findall(findings)}
    return ([source for source in sources if files & reached_from(source)] or sources) if findings else []


def failures(batch: list[Path], flags: list[str]) -> list[Path]:
    checks = next(file for folder in batch[0].parents if (file := folder / ".clang-tidy").exists())
    # Joined sources repeat their includes. In one source, clang-format removes a repeat.
    command = [TIDY, "--quiet", f"--config-file={checks}", "--checks=-readability-duplicate-include"]
    findings = run_joined(command, batch, [*flags, "-fno-diagnostics-show-line-numbers"])
    if len(batch) > 1 and UNSURE.search(findings):
        return [failed for source in blamed(batch, findings) for failed in failures([source], flags)]
    print(findings, end="", flush=True)
    return blamed(batch, findings)


def check_folder(marks: dict[Path, Path], flags: list[str]) -> bool:
    """Checks the sources, and leaves the mark of each that passes."""
    for source in set(marks) - set(failures(list(marks), flags)):
        marks[source].touch()
    return all(mark.exists() for mark in marks.values())


def sources_for(files: list[Path], compiled: list[Path]) -> list[Path]:
    """A header is checked through a source that includes it, by preference its own."""
    sources = [file for file in files if file.suffix == ".cpp"]
    for header in (file for file in files if file.suffix == ".hpp"):
        candidates = [*sources, header.with_suffix(".cpp"), *compiled]
        sources.append(next((c for c in candidates if c.exists() and header in reached_from(c)), header))
    return list(dict.fromkeys(sources))


def sources_of(compiled: Path) -> list[Path]:
    """A unity file of CMake's stands for the sources that it includes."""
    return list(dict.fromkeys(includes(compiled))) if compiled.suffix == ".cxx" else [compiled]


def main(commands: Path, marks: Path, *files: Path) -> int:
    flags = {
        source: meaningful_flags(each["command"])
        for each in json.loads(commands.read_bytes())
        for source in sources_of(Path(each["file"]))
    }
    version = subprocess.check_output([TIDY, "--version"], text=True).strip().splitlines()[0]
    marks.mkdir(parents=True, exist_ok=True)

    sources = sources_for(
        [file.resolve() for file in files], [file for file in flags if file.suffix == ".cpp"]
    )
    folders: dict[tuple[Path, tuple[str, ...]], dict[Path, Path]] = defaultdict(dict)
    for source in (each for each in sources if each != NEEDS_MACOS):
        own = flags.get(source, flags[ROOT / "src/main.cpp"])
        if not (mark := marks / fingerprint(source, own, version)).exists():
            folders[source.parent, tuple(own)][source] = mark
    changed = sum(map(len, folders.values()))
    print(f"clang-tidy: {changed} to check, {len(sources) - changed} unchanged", flush=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(pool.map(lambda key: check_folder(folders[key], list(key[1])), folders))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
