"""The declarations that `init` writes, judged by the TypeScript compiler."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import ClassVar

from harness import Project

REPOSITORY = Path(__file__).parents[2]

OWN_KEYS = """export default defineModel({
  name: 'Seat', renamedFrom: 'chairs', primaryKey: ['row', 'kind'],
  checks: [{ name: 'paid', expression: { sqlite: 'fee > 0' } }],
  indexes: [{ name: 'i', columns: ['row', { expression: 'lower(kind)' }], where: 'fee > 1' }],
  attributes: {
    row: { renamedFrom: 'line', backfill: '1', validation: { rule: schema.number().min(1).required() } },
    kind: { renamedValues: { old: 'new' }, validation: { rule: schema.enum(['new']) } },
    fee: { type: 'decimal', precision: 12, scale: 4 },
  },
} as const)
"""


class EditorTypes(unittest.TestCase):
    compiler: ClassVar[Path]

    @classmethod
    def setUpClass(cls) -> None:
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        shutil.copytree(REPOSITORY / "tests/typescript", folder, dirs_exist_ok=True)
        install = ["npm", "ci", "--ignore-scripts", "--prefer-offline", "--no-audit", "--silent"]
        subprocess.run(install, cwd=folder, check=True)
        cls.compiler = folder / "node_modules/.bin/tsc"

    def setUp(self) -> None:
        self.project = self.enterContext(Project())
        self.project.varve("init")

    def complaints(self) -> str:
        command = [str(self.compiler), "--project", "app/Models", "--lib", "es5"]
        done = subprocess.run(command, cwd=self.project.root, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode != 0, done.stdout != "", done.stderr)
        return done.stdout

    def test_the_examples_and_varves_own_keys_compile(self) -> None:
        self.project.write("app/Models/Seat.ts", OWN_KEYS)
        self.project.varve("schema")
        shutil.copytree(REPOSITORY / "examples", self.project.root / "app/Models/examples")
        self.assertEqual(self.complaints(), "")

    def test_mistakes_do_not(self) -> None:
        self.project.write("app/Models/A.ts", OWN_KEYS.replace("backfill", "backfil"))
        self.project.write("app/Models/B.ts", OWN_KEYS.replace(".min(", ".minLength("))
        complaints = self.complaints()
        self.assertRegex(complaints, r"(?s)A\.ts.*backfil")
        self.assertRegex(complaints, r"B\.ts.*minLength")
