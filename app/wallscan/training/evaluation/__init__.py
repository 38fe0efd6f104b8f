"""Score models on labelled photos, and show where they err."""
