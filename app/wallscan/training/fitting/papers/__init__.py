"""Trainers of the three papers' models."""
