"""The benchmark. `scripts/bench --help` says how to run it."""
