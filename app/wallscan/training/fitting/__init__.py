"""Fit each method to a data set, and publish the result as a model folder."""
