"""Session logs and their saved originals, read through a cache into one model."""
