"""Snapshots: the originals that are saved before slimmed text is served."""
