"""slimtui inside an agent: the process that its shim starts, and reports on how it does."""
