"""Inspect a folder of photos, resumably, here or on a cluster."""
