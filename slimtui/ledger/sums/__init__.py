"""What the replay finds, as records that can be cached, and their sums."""
