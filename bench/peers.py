"""Installs the other tools from npm."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

QUERY_BUILDER = "bun-query-builder@0.2.70"
PACKAGES = (
    "bun@1.5.0",
    "dbmate@2.36.0",
    "@stacksjs/ts-validation@0.4.10",
    "drizzle-kit@0.31.11",
    "drizzle-orm@0.45.4",
)

# The generator runs without the framework around it, which only makes it quicker than `buddy`.
FILES = {
    "node_modules/@stacksjs/orm/index.js": "export function defineModel(model) { return model }\n",
    "node_modules/@stacksjs/validation/index.js": "export { v as schema } from '@stacksjs/ts-validation'\n",
    "generate.ts": """\
import * as builder from 'bun-query-builder'

builder.setConfig({ dialect: 'sqlite', database: { database: 'bench.sqlite' }, verbose: false })
await builder.generateMigration('app/Models', { dialect: 'sqlite' })
process.exit(0)
""",
}


@dataclass(frozen=True)
class Peers:
    folder: Path

    def install(self) -> None:
        stamp, versions = self.folder / "installed", " ".join((QUERY_BUILDER, *PACKAGES))
        if not stamp.is_file() or stamp.read_text() != versions:
            print(f"Installing {versions} in {self.folder}", file=sys.stderr)
            self._download()
            stamp.write_text(versions)
        for name, text in FILES.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)

    def _download(self) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        (self.folder / "package.json").write_text('{ "private": true, "type": "module" }\n')
        self._npm("install", "--ignore-scripts", "--omit=peer", "--no-audit", "--no-fund", *PACKAGES)
        # Its published bundle needs none of the packages that it lists.
        archive = self.folder / self._npm("pack", QUERY_BUILDER)
        target = self.folder / "node_modules/bun-query-builder"
        shutil.rmtree(target, ignore_errors=True)
        target.mkdir()
        subprocess.run(["tar", "xzf", archive, "-C", target, "--strip-components=1"], check=True)

    def _npm(self, *words: str) -> str:
        command = ["npm", "--loglevel=error", *words]
        return subprocess.run(
            command, cwd=self.folder, check=True, stdout=subprocess.PIPE, text=True
        ).stdout.strip()

    def _native(self, pattern: str) -> Path:
        """The program itself, without npm's launcher."""
        return min(self.folder.glob(f"node_modules/{pattern}"), key=lambda path: len(str(path)))

    def bun(self) -> Path:
        return self._native("@oven/bun-*/bin/bun")

    def generate(self) -> list[str | Path]:
        return [self.bun(), "--no-install", self.folder / "generate.ts"]

    def drizzle_kit(self) -> Path:
        return self.folder / "node_modules/.bin/drizzle-kit"

    def dbmate(self) -> Path:
        return self._native("@dbmate/*/bin/dbmate")
