"""The pictures of a PDF. They are kept as JPEG, so that a long report takes little memory."""

from wallscan.arrays import RgbImage
from wallscan.report.overlay import encode_jpeg
from wallscan.report.typeset import svg_picture


class Pictures(dict[str, bytes]):
    def keep(self, rgb: RgbImage) -> str:
        """The name that a template shows it by."""
        name = f"{len(self)}.svg"
        self[name] = svg_picture(encode_jpeg(rgb), rgb.shape[1], rgb.shape[0])
        return name
