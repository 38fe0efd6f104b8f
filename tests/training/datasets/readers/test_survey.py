import pytest
from wallscan.errors import BadDatasetError
from wallscan.schema.review import Draw, Exclude, Reject, Review
from wallscan.survey.store import Survey
from wallscan.training.datasets.intake import load_dataset
from wallscan.vocabulary import Defect

from tests.stand_ins import wall
from tests.surveys import save, survey

SPALL = Draw(defect="spall", points=[(90, 20), (130, 20), (130, 60), (90, 60)])
CORNER = Exclude(polygon=[(120, 90), (160, 90), (160, 120), (120, 120)])


@pytest.mark.usefixtures("plain_model")
def test_a_survey_teaches_its_checked_photos_as_their_reviews_left_them(tmp_path):
    photos, out = tmp_path / "photos", tmp_path / "out"
    names = ("kept.png", "rejected.png", "unchecked.png", "retaken.png")
    save(photos, {name: wall(4, seed=seed) for seed, name in enumerate(names)} | {"dark.png": wall() // 12})
    survey(photos, out)
    with pytest.raises(BadDatasetError, match="no checked photo"):
        load_dataset(out)

    stored = Survey(out)
    stored.reviews.save("kept.png", Review(steps=[SPALL, CORNER], checked=True))
    stored.reviews.save("rejected.png", Review(steps=[Reject(defect="crack", place=[(42, 60)])], checked=True))
    stored.reviews.save("unchecked.png", Review(steps=[SPALL]))
    for name in ("retaken.png", "dark.png"):
        stored.reviews.save(name, Review(checked=True))
    save(photos, {"retaken.png": wall()})
    dataset = load_dataset(out)
    samples = {sample.path.name: sample for sample in dataset.train + dataset.val}
    assert samples.keys() == {"kept.png", "rejected.png"}
    assert samples["rejected.png"].present[Defect.CRACK] is False and Defect.RUST not in samples["kept.png"].present
    crack, spall = (samples["kept.png"].truths()[defect] for defect in (Defect.CRACK, Defect.SPALL))
    assert crack.mask[60, 42] and spall.mask[40, 110] and crack.known[60, 80] and not crack.known[110, 140]
