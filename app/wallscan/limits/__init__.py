"""How large a photo may be, and how much memory the photos in hand may take."""
