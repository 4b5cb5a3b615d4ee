"""The ledger's figures in words and tables, for the commands and the app to draw."""
