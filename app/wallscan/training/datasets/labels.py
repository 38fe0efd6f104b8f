"""What a labelling tool's class names mean to wallscan."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

from wallscan.errors import BadOptionError
from wallscan.vocabulary import TARGETS, Condition, Defect, Label, Target

IGNORE = "ignore"  # as if it had not been labelled
UNSURE = "unsure"  # nothing is known of these pixels
MEANINGS = tuple(dict.fromkeys([*TARGETS, *(label for label in Label if label.defect), Label.INTACT, IGNORE, UNSURE]))
UNSURE_NAME = "__ignore__"  # the class name that labelling tools give to such pixels

_SYNONYMS: dict[Target, str] = {
    **{defect: defect.traits.synonyms for defect in Defect},
    Condition.PEELING: r"(peel(ing|ed)|flak(ing|y))( paint)?",
    Condition.GROWTH: r"(biological|algal|algae|moss|mou?ld) growth|^growth|algae|moss|mou?ld",
}
_DIRECTIONS = {
    Label.LONGITUDINAL_CRACK: {"longitudinal", "vertical"},
    Label.TRANSVERSE_CRACK: {"transverse", "transversal", "horizontal"},
    Label.DIAGONAL_CRACK: {"diagonal"},
}
_SOUND = re.compile(
    r"(intact|sound|good|ok|normal|healthy|plain|clean|negative|background|none)( wall| concrete)?s?"
    rf"|(no|non|not|un|without) ?({'|'.join(_SYNONYMS.values())}|defects?|damaged?)"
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
    if words == [IGNORE]:  # UNSURE_NAME, however it is spelt
        return UNSURE
    if _SOUND.fullmatch(" ".join(words)):
        return Label.INTACT
    direction = next((label for label, said in _DIRECTIONS.items() if said.intersection(words)), None)
    text = " ".join(word for word in words if not direction or word not in _DIRECTIONS[direction])
    named = [target for target, pattern in _SYNONYMS.items() if re.search(rf"\b({pattern})\b", text)]
    # "Major crack" is a crack; a "crack gauge" is not.
    if len(named) != 1 or _DOUBTS.intersection(words) or not re.search(rf"({_SYNONYMS[named[0]]})$", text):
        return None
    return direction if direction and named[0] is Defect.CRACK else named[0]


def defect_of(meaning: str | None) -> Defect | None:
    return next((defect for defect in Defect if meaning and meaning.endswith(defect)), None)


def target_of(meaning: str | None) -> Target | None:
    return Condition(meaning) if meaning and meaning in tuple(Condition) else defect_of(meaning)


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
