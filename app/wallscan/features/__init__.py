"""Feature extractors of the three papers: arrays in, arrays out."""
