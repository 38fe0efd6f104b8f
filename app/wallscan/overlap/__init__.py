"""Put overlapping photos of a wall on one map, where each finding counts once."""
