"""The tabs that report on a whole store or session."""
