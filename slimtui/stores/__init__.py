"""Session logs, snapshots and configs, read into one model."""
