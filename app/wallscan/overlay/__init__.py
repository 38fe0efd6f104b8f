"""Draw the findings of an answer on its photo."""
