"""One folder for each agent: its homes, logs, tools and settings."""
