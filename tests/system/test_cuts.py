"""A run whose connection is cut is finished by the next. `scripts/soak --cuts N` tries more."""

import unittest

from harness import Project, on_engines
from system.faults import edits
from system.faults.changes import Recipe, draw_change
from system.faults.cuts import cut_everywhere

SERVERS = ("postgres", "mariadb", "mysql")


class Cuts(unittest.TestCase):
    @on_engines(*SERVERS)
    def test_a_column_whose_name_is_reused(self, project: Project) -> None:
        cut_everywhere(project, draw_change(1, Recipe([edits.reuse_name], tables=1)), most=12)

    @on_engines(*SERVERS)
    def test_a_chain_of_enum_values(self, project: Project) -> None:
        cut_everywhere(project, draw_change(1, Recipe([edits.shift_values], tables=1)), most=4)

    @on_engines(*SERVERS)
    def test_a_handwritten_file_and_an_online_change(self, project: Project) -> None:
        recipe = Recipe([edits.rename_table, edits.toggle_index], handwritten=True, online=True, tables=1)
        cut_everywhere(project, draw_change(1, recipe), most=4)
