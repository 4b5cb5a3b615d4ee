"""Measuring, classifying and searching text, for every engine."""
