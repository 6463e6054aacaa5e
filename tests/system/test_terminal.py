"""Colour, questions, interrupts and `generate --watch`."""

import signal
import unittest

from harness import Project, Terminal

MODEL = "app/Models/Parcel.ts"
ESCAPE = "\x1b["


def parcel(*columns: str) -> str:
    attributes = ", ".join(f"{column}: {{ type: 'string' }}" for column in columns)
    return f"export default defineModel({{ name: 'Parcel', attributes: {{ {attributes} }} }})\n"


class OnATerminal(unittest.TestCase):
    def setUp(self) -> None:
        self.project = self.enterContext(Project())
        self.project.write(MODEL, parcel("label", "note"))
        self.project.varve("generate")

    def start(self, *arguments: str, **env: str) -> Terminal:
        return self.enterContext(Terminal(self.project, *arguments, env=env))

    def screen_of(self, *arguments: str, **env: str) -> str:
        terminal = self.start(*arguments, **env)
        terminal.finish()
        return terminal.screen

    def ask_to_drop_a_column(self) -> Terminal:
        self.project.write(MODEL, parcel("label"))
        terminal = self.start("generate")
        terminal.expect("parcels.note")
        terminal.expect("[y/N]")
        return terminal

    def test_colour_needs_a_terminal_that_wants_it(self) -> None:
        for arguments in (["help"], ["no-such-command"]):
            self.assertIn(ESCAPE, self.screen_of(*arguments))
            self.assertNotIn(ESCAPE, self.screen_of(*arguments, NO_COLOR="1"))
            self.assertNotIn(ESCAPE, self.screen_of(*arguments, TERM="dumb"))
            self.assertNotIn(ESCAPE, str(self.project.run(*arguments, env={"TERM": "xterm"})))

    def test_yes_allows_a_hazard(self) -> None:
        terminal = self.ask_to_drop_a_column()
        terminal.type("y\n")
        self.assertEqual(terminal.finish(), 0, terminal.screen)
        self.assertEqual(len(self.project.migrations()), 2)

    def test_anything_else_writes_nothing(self) -> None:
        end_of_input = "\x04"
        for keys in ("n\n", "\n", end_of_input):
            terminal = self.ask_to_drop_a_column()
            terminal.type(keys)
            terminal.finish()
            self.assertEqual(len(self.project.migrations()), 1, repr(keys))

    def test_an_interrupt_at_a_question_is_no_consent(self) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            terminal = self.ask_to_drop_a_column()
            terminal.type("y")
            terminal.process.send_signal(number)
            self.assertEqual(terminal.finish(), 1, terminal.screen)
            self.assertIn("error[data-loss]", terminal.screen)
            self.assertEqual(len(self.project.migrations()), 1)

    def test_ci_is_never_asked(self) -> None:
        self.project.write(MODEL, parcel("label"))
        terminal = self.start("generate", CI="true")
        self.assertEqual(terminal.finish(), 1)
        self.assertIn("error[data-loss]", terminal.screen)
        self.assertIn("--allow", terminal.screen)
        self.assertNotIn("[y/N]", terminal.screen)

    def test_fresh_wants_the_name_typed(self) -> None:
        self.project.varve("migrate")
        self.project.db.sql("INSERT INTO parcels (label) VALUES ('kept')")
        for answer, rows in (("yes", ["1"]), (self.project.env["DB_DATABASE_PATH"], ["0"])):
            terminal = self.start("fresh")
            terminal.type(answer + "\n")
            self.assertEqual(terminal.finish(), 0, terminal.screen)
            self.assertEqual(self.project.db.sql("SELECT count(*) FROM parcels"), rows)

    def test_watch_shows_each_save_and_writes_nothing(self) -> None:
        history = self.project.tree("*.sql") | self.project.tree("*.json") | self.project.tree("*.sum")
        terminal = self.start("generate", "--watch", NO_COLOR="1")
        terminal.expect("no changes")
        self.project.write(MODEL, parcel("label"))
        terminal.expect("! data-loss parcels.note")
        self.project.write(MODEL, "export default defineModel({ name: \n")
        terminal.expect("error[")

        # A constant in a folder that did not exist when watching began.
        self.project.write("shared/names.ts", "export const TABLE = 'boxes'\n")
        imports = "import { TABLE } from '../../shared/names'\n"
        self.project.write(MODEL, imports + parcel("label").replace("attributes", "table: TABLE, attributes"))
        terminal.expect("boxes")
        self.project.write("shared/names.ts", "export const TABLE = 'crates'\n")
        terminal.expect("crates")

        terminal.process.send_signal(signal.SIGINT)
        self.assertEqual(terminal.finish(), 0, terminal.screen)
        self.assertEqual(
            self.project.tree("*.sql") | self.project.tree("*.json") | self.project.tree("*.sum"), history
        )
