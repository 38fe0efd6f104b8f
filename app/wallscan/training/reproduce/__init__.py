"""The three papers' experiments, on the code that serves."""
