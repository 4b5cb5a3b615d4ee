"""The tabs other than Inspect."""
