"""One module per method, each turning a photo into the same Evidence."""
