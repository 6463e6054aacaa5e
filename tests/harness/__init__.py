"""Drives the varve binary on real engines, and judges it through each engine's own client."""

from harness.case import on_engines
from harness.databases import ENGINES, Database, SqlError
from harness.project import Outcome, Project
from harness.terminal import Terminal

__all__ = ["ENGINES", "Database", "Outcome", "Project", "SqlError", "Terminal", "on_engines"]
