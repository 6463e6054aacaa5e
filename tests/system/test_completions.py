"""Each shell loads its completions and offers the right words, and the man page typesets."""

import unittest

from harness import Project, Terminal

OFFERS = {
    "varve rege": {"regenerate"},
    "varve -C app gen": {"generate"},
    "varve generate --c": {"--catch-up", "--check"},
    "varve generate --allow d": {"data-loss"},
    "varve status --dialect p": {"postgres"},
    "varve regenerate p": {"postgres"},
    "varve db:fresh --n": {"--no-auth"},
    "varve fresh --s": {"--scratch-url"},
}


class Completions(unittest.TestCase):
    def setUp(self) -> None:
        self.project = self.enterContext(Project())
        (self.project.root / "package.json").unlink()
        for shell in ("bash", "zsh", "fish"):
            self.project.write(f".{shell}", self.project.varve("completions", shell).stdout)

    def output_of(self, *command: str) -> str:
        outcome = self.project.finish(self.project.spawn(list(command)))
        self.assertEqual((outcome.code, outcome.stderr), (0, ""))
        return outcome.stdout

    def test_bash(self) -> None:
        for line, offers in OFFERS.items():
            words = f"COMP_WORDS=({line.replace(':', ' : ')}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))"
            output = self.output_of("bash", "-c", f'source .bash; {words}; _varve; echo "${{COMPREPLY[@]}}"')
            self.assertEqual(set(output.split()), offers, line)

    def test_fish(self) -> None:
        for line, offers in OFFERS.items():
            output = self.output_of(
                "fish", "--no-config", "-c", f"source ./.fish; complete -C '{line}' | cut -f1"
            )
            typed = line.split()[-1]  # fish also offers looser matches.
            self.assertEqual({word for word in output.split() if word.startswith(typed)}, offers, line)

    def test_zsh(self) -> None:
        with Terminal(self.project, "-f", program="zsh") as terminal:
            terminal.type('autoload compinit; compinit -uD; source ./.zsh; varve() { print -r -- "<$*>" }\n')
            for line, offers in OFFERS.items():
                if len(offers) == 1:
                    terminal.type(f"{line}\t\n")
                    terminal.expect(f"<{' '.join([*line.split()[1:-1], *offers])}>")

    def test_man_page(self) -> None:
        self.project.write("varve.1", self.project.varve("man").stdout)
        page = self.output_of("groff", "-man", "-ww", "-Tascii", "-P-cbou", "varve.1")
        self.assertIn("--lock-timeout TIME", page)
        self.assertIn("varve generate --rename users.name=full_name", page)
