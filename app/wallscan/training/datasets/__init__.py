"""Read labelled photos from any tool, check them and split them."""
