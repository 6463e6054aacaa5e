"""A database's defaults change no result. `scripts/soak --defaults N` tries more."""

import unittest

from harness import Project, on_engines, settings
from system.faults import edits
from system.faults.changes import Recipe, draw_change
from system.faults.defaults import try_defaults
from system.sessions import own_server


class Defaults(unittest.TestCase):
    @on_engines()
    def test_defaults_of_the_database(self, project: Project) -> None:
        """The seed gives a date default, a time that gains a zone, and a new key over 'ash' and 'Ash'."""
        recipe = Recipe([edits.toggle_unique, edits.retype, edits.rename_value])
        try_defaults(project, draw_change(13, recipe), 4)

    @unittest.skipUnless("mariadb" in settings.engines(), "MariaDB was not selected")
    def test_defaults_of_the_server(self) -> None:
        """MySQL is left to the soak, since a new server of it is slow to start."""
        with own_server("mariadb"), Project("mariadb") as project:
            try_defaults(project, draw_change(7), 7, server_is_ours=True)
