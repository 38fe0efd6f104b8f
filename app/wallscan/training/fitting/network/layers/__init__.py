"""The networks as torch modules. Images are ``(N, channels, rows, columns)``."""
