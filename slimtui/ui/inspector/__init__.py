"""The Inspect tab: the list of results and the comparison."""
