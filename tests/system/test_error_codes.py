"""Every error code is documented, and is asserted by a test."""

import re
import unittest

from harness import settings
from harness.script import read_script

ROOT = settings.REPOSITORY


def text_of(pattern: str) -> str:
    return "".join(file.read_text() for file in sorted(ROOT.glob(pattern)))


def documented_codes() -> set[str]:
    first_cells = re.findall(r"^\| (`.*?) \|", text_of("docs/errors.md"), re.MULTILINE)
    return set(re.findall(r"`([^`]+)`", "".join(first_cells)))


def quoted_words(text: str) -> set[str]:
    return set(re.findall(r'"([a-z0-9-]+)"', text))


def codes_in_patterns(text: str) -> set[str]:
    """A code of one word, such as `engine`, counts only in brackets, since it is also a word of messages."""
    return {*re.findall(r"(?:error|warning)\\?\[([a-z-]+)", text), *re.findall(r"[a-z]+(?:-[a-z]+)+", text)}


def asserted_by_scripts() -> set[str]:
    codes: set[str] = set()
    for path in ROOT.glob("tests/scripts/**/*.txt"):
        for step in read_script(path).steps:
            codes |= step.errors
            if step.command in ("stdout", "stderr", "json") and step.code == 0:
                codes |= codes_in_patterns(step.rest)
    return codes


def asserted_by_system_tests() -> set[str]:
    text = text_of("tests/system/test_*.py")
    refusals = re.findall(r'(?:refused|require_refusal)\(\s*"([a-z-]+)"', text)
    return {*refusals, *re.findall(r"(?<!NotIn\(\")(?:error|warning)\\?\[([a-z-]+)", text)}


def asserted_by_unit_tests() -> set[str]:
    return codes_in_patterns("\n".join(re.findall(r'"(?:\\.|[^"\\\n])*"', text_of("tests/unit/*/*.cpp"))))


class ErrorCodes(unittest.TestCase):
    def test_every_code_is_documented(self) -> None:
        assignments = "".join(re.findall(r"\.code\s*=[^,;]*", text_of("src/**/*.[ch]pp")))
        self.assertEqual(quoted_words(assignments) - documented_codes(), set())

    def test_every_documented_code_exists(self) -> None:
        self.assertEqual(documented_codes() - quoted_words(text_of("src/**/*.[ch]pp")), set())

    def test_every_code_is_asserted(self) -> None:
        asserted = asserted_by_scripts() | asserted_by_system_tests() | asserted_by_unit_tests()
        self.assertEqual(documented_codes() - asserted, {"internal"})  # Only a bug in varve gives that one.
