"""Totals, sends, money, findings and sweeps: pure over the engines and the stores."""
