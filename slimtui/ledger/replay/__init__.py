"""A session's results as the model would have received them."""
