"""Sessions and their contexts in words, tables and JSON."""
