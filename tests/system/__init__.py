"""Tests that need control of processes, terminals or the repository itself."""
