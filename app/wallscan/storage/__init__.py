"""Files on disk: their names as text, and writing them whole."""
