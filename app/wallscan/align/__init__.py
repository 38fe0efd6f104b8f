"""Find which photos show the same piece of wall, and the homography between two of them."""

from wallscan.align.candidates import candidate_pairs, likeliest
from wallscan.align.features import Features
from wallscan.align.pairs import Alignment, Mismatch, align

__all__ = ["Alignment", "Features", "Mismatch", "align", "candidate_pairs", "likeliest"]
