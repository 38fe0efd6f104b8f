"""What a labelling tool's class names mean to wallscan."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from wallscan.errors import BadOptionError
from wallscan.vocabulary import Defect, Label

IGNORE = "ignore"  # as if it had not been labelled
UNSURE = "unsure"  # nothing is known of these pixels
MEANINGS = tuple(dict.fromkeys([*Defect, *(label for label in Label if label.defect), Label.INTACT, IGNORE, UNSURE]))

_DEFECTS = {
    Defect.CRACK: r"crack(s|ed|ing)?|fissures?",
    Defect.SPALL: r"spall(s|ed|ings?)?",
    Defect.BUGHOLE: r"(bug|blow|pin) ?holes?|(surface|air) voids?",
    Defect.EFFLORESCENCE: r"eff?lores?cen[cs]es?|salt deposits?",
}
_DIRECTIONS = {
    Label.LONGITUDINAL_CRACK: {"longitudinal", "vertical"},
    Label.TRANSVERSE_CRACK: {"transverse", "transversal", "horizontal"},
    Label.DIAGONAL_CRACK: {"diagonal"},
}
_SOUND = re.compile(
    r"(intact|sound|good|ok|normal|healthy|plain|clean|negative|background|none)( wall| concrete)?s?"
    rf"|(no|non|not|un|without) ?({'|'.join(_DEFECTS.values())}|defects?|damaged?)"
)
_DOUBTS = {"no", "non", "not", "without", "and", "or", "sealed", "repaired", "fake", "false"}


def words_of(name: str) -> list[str]:
    """``Hairline_Cracks`` and ``hairlineCracks`` both give hairline, cracks."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def alias_key(name: str) -> str:
    """macOS stores a folder's accents apart from their letters, and a keyboard types them together."""
    return unicodedata.normalize("NFKC", name).strip().casefold()


def meaning_of(name: str, aliases: Mapping[str, str] | None = None) -> str | None:
    """One of ``MEANINGS``, or None for a name that only its owner can explain."""
    if aliases and (alias := aliases.get(alias_key(name))):
        return alias
    words = [word for word in words_of(name) if not word.isdigit()]
    if words == [IGNORE]:  # LabelMe's __ignore__
        return UNSURE
    if _SOUND.fullmatch(" ".join(words)):
        return Label.INTACT
    direction = next((label for label, said in _DIRECTIONS.items() if said.intersection(words)), None)
    text = " ".join(word for word in words if not direction or word not in _DIRECTIONS[direction])
    named = [defect for defect, pattern in _DEFECTS.items() if re.search(rf"\b({pattern})\b", text)]
    # "Major crack" is a crack; a "crack gauge" is not.
    if len(named) != 1 or _DOUBTS.intersection(words) or not re.search(rf"({_DEFECTS[named[0]]})$", text):
        return None
    return direction if direction and named[0] is Defect.CRACK else named[0]


def defect_of(meaning: str | None) -> Defect | None:
    return next((defect for defect in Defect if meaning and meaning.endswith(defect)), None)


def parse_aliases(options: Iterable[str]) -> dict[str, str]:
    """Read ``--label NAME=MEANING`` options."""
    aliases = {}
    for option in options:
        name, equals, wanted = map(alias_key, option.rpartition("="))
        meaning = wanted if wanted in MEANINGS else meaning_of(wanted)
        if not equals or meaning is None:
            raise BadOptionError(f"--label takes NAME=MEANING, not {option!r}. The meanings are {', '.join(MEANINGS)}.")
        aliases[name] = meaning
    return aliases
