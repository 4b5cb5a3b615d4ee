"""A text beside its slimmed form."""
