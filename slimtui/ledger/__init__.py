"""What settings would save and hide in a store: replayed on every core, and cached by session."""
