"""Efflorescence by a classifier that is fitted to areas marked in the same photo."""
