"""What each request of a session carried, and what its compactions dropped."""
