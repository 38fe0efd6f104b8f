"""Findings as pictures, documents and exchange formats."""
