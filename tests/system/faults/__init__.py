"""Random changes with rows, run under cut connections, kills and unusual database defaults."""
