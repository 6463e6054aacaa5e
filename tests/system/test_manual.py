"""The manual says what is so: its sessions run, and its links and flags exist."""

import re
import shlex
import shutil
import unittest
from collections.abc import Iterator
from pathlib import Path

from harness import Project, on_engines, settings

ROOT = settings.REPOSITORY
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*/*.md")])
GUIDES = ROOT / "docs/guides"
FIRST_GUIDE = GUIDES / "add-a-model.md"
POSTGRES_GUIDE = GUIDES / "two-dialects.md"
ROLLING_GUIDE = GUIDES / "rename-under-load.md"
SQL_GUIDE = GUIDES / "declare-in-sql.md"
DRIZZLE_GUIDE = GUIDES / "drizzle.md"  # It needs npm, so scripts/check-drizzle runs it.
SQL_EXAMPLES = (ROOT / "examples/sql-only", ROOT / "examples/models-and-sql")
GIT_IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "Reader"), ("EMAIL", "reader@example.com"))
}
FLAG = re.compile(r"--[a-z][a-z-]*")


def blocks(page: Path) -> list[tuple[str, str]]:
    return re.findall(r"^```(\w*)\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)


def exchanges(session: str) -> Iterator[tuple[str, list[str]]]:
    for exchange in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, *expected = exchange.splitlines()
        yield command, expected


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def documented_flags(heading: str) -> set[str]:
    sections = (section.splitlines() for section in (ROOT / "docs/commands.md").read_text().split("\n## "))
    lines = next(lines for lines in sections if heading in lines[0].split(", "))
    return {flag for line in lines if line.startswith("|") for flag in FLAG.findall(line)}


class Reader(unittest.TestCase):
    def setUp(self) -> None:
        self.project = self.enterContext(Project())

    def follow(self, *pages: Path, env: dict[str, str] | None = None) -> None:
        """Does as a reader would, in an empty folder."""
        (self.project.root / "package.json").unlink()
        (self.project.scratch / "varve").symlink_to(settings.binary())
        plain = {name: value for name, value in self.project.env.items() if not name.startswith("DB_")}
        search_path = {"PATH": f"{self.project.scratch}:{plain['PATH']}"}
        self.project.env = plain | search_path | GIT_IDENTITY | (env or {})
        for page in pages:
            self.follow_blocks(page)

    def follow_blocks(self, page: Path) -> None:
        commands = 0
        for language, text in blocks(page):
            if path := re.match(r"(?://|--|#) ([\w./-]*\.\w+)\n", text):
                self.project.write(path[1], text)
            elif language == "console":
                for command, expected in exchanges(text):
                    self.exchange(command, expected)
                    commands += 1
        self.assertGreater(commands, 0)

    def exchange(self, command: str, expected: list[str]) -> None:
        outcome = self.project.finish(self.project.spawn(["bash", "-ec", f"exec 2>&1; {command}"]))
        self.assertEqual(outcome.code, int(command.endswith("# fails")), f"{command}\n{outcome}")
        pieces = [piece for line in expected for piece in line.split("...")]
        self.assertRegex(outcome.stdout, "(?s)" + ".*".join(map(re.escape, pieces)), command)


class Manual(Reader):
    def parses(self, line: str) -> None:
        for command in re.findall(r"(?:^|\$ |\(|run: npx )varve ([^|>)#<&;\n]*)", line, re.MULTILINE):
            self.project.varve(*shlex.split(command), "--help")

    def help_by_command(self) -> dict[str, str]:
        listing = self.project.varve("help").stdout.split("Commands:\n")[1].split("\n\n")[0]
        return {
            name: self.project.varve("help", name).stdout for name in re.findall(r"(?m)^  (\w+)", listing)
        }

    def test_readme(self) -> None:
        self.follow(ROOT / "README.md")

    def test_guides(self) -> None:
        for guide in sorted(
            {*GUIDES.glob("*.md")} - {FIRST_GUIDE, POSTGRES_GUIDE, ROLLING_GUIDE, SQL_GUIDE, DRIZZLE_GUIDE}
        ):
            with self.subTest(guide=guide.name), Project() as self.project:
                self.follow(FIRST_GUIDE, guide)

    def test_sql_guide(self) -> None:
        self.follow(SQL_GUIDE)

    @on_engines("postgres")
    def test_two_dialects_guide(self, server: Project) -> None:
        # varve reads the target's encoding and collation too, and would look for it on the default port.
        target = {name: value for name, value in server.db.environment().items() if name != "DB_CONNECTION"}
        self.follow(
            FIRST_GUIDE, POSTGRES_GUIDE, env=target | {"VARVE_SCRATCH_URL": server.new_database().url}
        )

    @on_engines("postgres")
    def test_rolling_guide(self, server: Project) -> None:
        self.follow(FIRST_GUIDE)
        self.project.env["VARVE_URL"] = server.db.url
        self.follow_blocks(ROLLING_GUIDE)

    def test_lint_page(self) -> None:
        self.follow(ROOT / "docs/lint.md")

    def test_readme_links_every_guide(self) -> None:
        readme = (ROOT / "README.md").read_text()
        for guide in GUIDES.glob("*.md"):
            self.assertIn(f"(docs/guides/{guide.name})", readme)

    def test_packages_page(self) -> None:
        shutil.copytree(ROOT / "examples/with-package", self.project.root, dirs_exist_ok=True)
        self.follow(ROOT / "docs/packages.md")

    def test_sql_examples(self) -> None:
        for example in SQL_EXAMPLES:
            with self.subTest(example=example.name), Project() as self.project:
                shutil.copytree(example, self.project.root, dirs_exist_ok=True)
                self.project.varve("verify")
                self.follow(example / "README.md")

    def test_sql_examples_have_the_migrations_that_generate_writes(self) -> None:
        for example in SQL_EXAMPLES:
            with self.subTest(example=example.name), Project() as project:
                shutil.copytree(example, project.root, dirs_exist_ok=True)
                committed = project.tree()
                shutil.rmtree(project.history_folder())
                project.varve("generate")
                self.assertEqual(project.tree(), committed)

    def test_demo(self) -> None:
        outcome = self.project.finish(
            self.project.spawn([str(ROOT / "scripts/demo"), str(settings.binary())])
        )
        self.assertEqual(outcome.code, 0, outcome)
        self.assertRegex(outcome.stdout, r"(?s)wrote 3 migrations.*wrote 1 migration .*no changes\n$")

    def test_commands_in_pages_and_help_parse(self) -> None:
        for page in PAGES:
            for language, text in blocks(page):
                if language in ("sh", "console", "yaml"):
                    self.parses(text)
        for text in self.help_by_command().values():
            self.parses(text.split("Examples:\n")[1].replace("  varve", "varve"))

    def test_links_and_scripts_exist(self) -> None:
        for page in PAGES:
            text = page.read_text()
            links = [page.parent / link for link in re.findall(r"\]\((?!\w+:)([^)#]+)[)#]", text)]
            scripts = [ROOT / name for name in re.findall(r"(?<![\w/])scripts/[\w-]+(?:\.\w+)?", text)]
            self.assertEqual([path for path in links + scripts if not path.exists()], [], page)

    def test_linked_headings_exist(self) -> None:
        for page in PAGES:
            for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#([^)]+)\)", page.read_text()):
                self.assertIn(anchor, anchors(page.parent / path if path else page), page)

    def test_every_flag_is_documented_and_the_reverse(self) -> None:
        for name, text in self.help_by_command().items():
            own, shared = (
                set(FLAG.findall(part)) for part in text.split("Examples:")[0].split("Global flags:")
            )
            self.assertEqual(documented_flags("Global flags"), shared)
            self.assertEqual(documented_flags(name) - shared, own - shared, name)
