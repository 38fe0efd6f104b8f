"""The records that cross an interface: options, answers, problems and manifests. They need no OpenCV."""
