"""Datasets, fitting and evaluation. The service never imports this package."""
