"""The ledger in words, tables and JSON."""
