"""What each request of a session carried."""
