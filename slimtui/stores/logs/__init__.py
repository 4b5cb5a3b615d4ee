"""Reading one log: bytes into rows, and any agent's rows into the same plain records."""
