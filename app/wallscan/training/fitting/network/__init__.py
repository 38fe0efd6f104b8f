"""Training of the learned model; needs the `train` extra."""
