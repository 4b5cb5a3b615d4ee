"""What the requests cost: prices, and what each request's input was."""
