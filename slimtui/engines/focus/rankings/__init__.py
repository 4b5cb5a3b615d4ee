"""A score for every line, in one way for each kind of text."""
