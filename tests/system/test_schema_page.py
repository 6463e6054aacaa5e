"""`schema --html`, in headless Chromium."""

import html
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from harness import Project

MARKUP = "</script><img src=x onerror=alert(1)><!--"

# Runs the test's steps after the page's own scripts, and leaves their result in the title.
DRIVER = """<script>
const all = selector => [...document.querySelectorAll(selector)]
const names = selector => all(selector).map(box => box.dataset.table).sort()
const byId = id => document.getElementById(id)
const type = (text) => { byId('search').value = text; byId('search').dispatchEvent(new Event('input')) }
const click = node => new Promise((done) => {
  addEventListener('hashchange', done, { once: true })
  node.dispatchEvent(new MouseEvent('click', { bubbles: true }))
})
const open = name => click(all('.table').find(box => box.dataset.table === name))
;(async () => { STEPS })().catch(String).then((result) => { document.title = JSON.stringify(result) })
</script>"""


def model(name: str, keys: str) -> str:
    return f"export default defineModel({{ name: '{name}', table: '{name.lower()}', {keys} }})\n"


class SchemaPage(unittest.TestCase):
    def setUp(self) -> None:
        self.project = self.enterContext(Project())

    def add_model(self, name: str, keys: str = "") -> None:
        self.project.write(f"app/Models/{name}.ts", model(name, keys))

    def browse(self, steps: str) -> Any:  # noqa: ANN401
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        page = folder / "schema.html"
        page.write_text(self.project.varve("schema", "--html").stdout + DRIVER.replace("STEPS", steps))
        flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking"]
        flags += ["disable-sync", "disable-component-update", "window-size=1600,1000"]
        flags += ["virtual-time-budget=5000", "dump-dom"]
        if os.geteuid() == 0:
            flags.append("no-sandbox")
        command = ["chromium", *(f"--{flag}" for flag in flags), f"--user-data-dir={folder}", page.as_uri()]
        dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=180).stdout
        return json.loads(html.unescape(re.findall("<title>(.*?)</title>", dom)[0]))

    def test_a_large_schema_can_be_read_searched_and_explored(self) -> None:
        self.add_model("Hub")
        for number in range(149):
            parents = ["Hub"] * (number % 2) + [f"T{number // 3}"] * (number % 5 > 0)
            self.add_model(f"T{number}", f"belongsTo: {parents}, attributes: {{ only{number}x: {{}} }}")
        seen = self.browse("""
            const boxes = all('.table .frame').map(box => box.getBoundingClientRect())
            const meet = (a, b) =>
                a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom
            const overlaps = boxes.filter(a => boxes.some(b => a !== b && meet(a, b))).length
            const hidden = boxes.filter(box => box.right > innerWidth || box.bottom > innerHeight).length
            byId('zoom-in').click()
            const zoomed = all('.table .frame')[0].getBoundingClientRect().width > boxes[0].width
            type('ONLY7x')
            const found = names('.table.found')
            await click(all('#tables a')[0])
            const near = names('.table')
            await click(byId('overview'))
            return { count: boxes.length, overlaps, hidden, zoomed, found, near, back: all('.table').length }
        """)
        near = ["hub", "t2", "t21", "t22", "t23", "t7"]
        self.assertEqual(
            seen,
            {
                "count": 150,
                "overlaps": 0,
                "hidden": 0,
                "zoomed": True,
                "found": ["t7"],
                "near": near,
                "back": 150,
            },
        )

    def test_owners_pending_changes_and_migrations_show_and_text_stays_text(self) -> None:
        self.add_model("Boat", "attributes: { old: {} }")
        self.add_model("Gone")
        self.project.varve("generate")
        self.project.write(
            "database/migrations/0000000009-by-hand.sql", "CREATE TABLE notes (a text);\nDELETE FROM boat;"
        )
        self.project.write(
            "database/migrations/9000000001-logs__create-lines.sql", "CREATE TABLE lines (a text);"
        )
        (self.project.root / "app/Models/Gone.ts").unlink()
        self.add_model("Boat", f"attributes: {{ '{MARKUP}': {{ default: '{MARKUP}' }} }}")
        self.add_model("Dock", f"table: '{MARKUP}'")
        seen = self.browse("""
            const marked = ['added', 'changed', 'removed'].map(kind => names(`.table.${kind}`))
            const colours = new Set(all('.table').map(box => box.style.getPropertyValue('--owner'))).size
            await open('boat')
            const details = all('aside li').map(item => item.textContent)
            return { marked, colours, images: all('img').length, details }
        """)
        self.assertEqual(seen["marked"], [[MARKUP], ["boat"], ["gone"]])
        self.assertEqual((seen["colours"], seen["images"]), (3, 0))
        self.assertEqual(
            seen["details"][1:],
            [
                f'{MARKUP}addedstring, default "{MARKUP}"',
                "oldremovedstring",
                "0000000001-create-boat-table.sql",
                "0000000009-by-hand.sql",
            ],
        )
