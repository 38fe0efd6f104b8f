"""The example answers in the OpenAPI file."""

from typing import Any

_ABSENT = {"present": False, "probability": 0.01, "area_ratio": 0.0, "regions": []}
_REGION = {
    "id": "crack-5c1f0e9a72d4",
    "number": "C1",
    "origin": "automatic",
    "box_xyxy": [10, 20, 900, 800],
    "polygon": [[10, 20], [14, 20], [899, 795], [895, 799]],
    "area_px": 5120,
    "probability": 0.97,
}
_CRACK = {"present": True, "probability": 0.98, "area_ratio": 0.0004, "regions": [_REGION]}
_ANSWER = {
    "photo": {"width": 4032, "height": 3024, "sha256": "9f86d081" * 8},
    "models": [{"name": "wallnet", "version": "2.0.0"}],
    "wallscan_version": "0.2.0",
    "status": "defects",
    "severity": 0.52,
    "quality": {"usable": True, "problems": []},
}

INSPECTION: dict[str, Any] = _ANSWER | {
    "labels": ["crack"],
    "defects": {"crack": _CRACK, "spall": _ABSENT, "bughole": _ABSENT, "efflorescence": _ABSENT},
}
CLASSIFICATION: dict[str, Any] = _ANSWER | {
    "label": "diagonal_crack",
    "probabilities": {
        "longitudinal_crack": 0.02,
        "transverse_crack": 0.01,
        "diagonal_crack": 0.95,
        "spall": 0.01,
        "intact": 0.01,
    },
    "defects": {"crack": _CRACK, "spall": _ABSENT},
}
