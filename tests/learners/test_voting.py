import numpy as np
import pytest
from sklearn.svm import SVC
from wallscan.learners.committee import MARGIN_SLOPE, MEMBER_TYPES, Points, Probe, mean_vote
from wallscan.learners.frozen import sigmoid
from wallscan.learners.rounds import Round, base_classifiers, freeze, permutation_scores
from wallscan.learners.voting import CumulativeVotingSelector, VotingEnsemble
from wallscan.learners.weights import Weights, pack

ROWS = np.random.default_rng(0).normal(size=(300, 8))
CLASSES = (ROWS[:, 2] * ROWS[:, 5] > 0).astype(int)  # no linear classifier can learn this
FIT, HELD_OUT = np.arange(90, 300), np.arange(90)


def fitted(kind):
    """A base classifier as scikit-learn's own function of rows, and as a member."""
    if kind == "svm":
        classifier = SVC(gamma="auto").fit(ROWS[FIT], CLASSES[FIT])
        member = freeze(
            base_classifiers(len(FIT), 0)[kind].fit(Probe(ROWS[FIT], ROWS[FIT]).kernel, CLASSES[FIT]), FIT, CLASSES
        )
        return lambda rows: sigmoid(MARGIN_SLOPE * classifier.decision_function(rows)), member
    classifier = base_classifiers(len(FIT), 0)[kind].fit(ROWS[FIT], CLASSES[FIT])
    return lambda rows: classifier.predict_proba(rows)[:, 1], freeze(classifier, FIT, CLASSES)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("kind", MEMBER_TYPES)
def test_a_stored_member_votes_as_its_classifier_does(kind):
    expected, member = fitted(kind)
    weights = Weights(pack({"member": member, "points": Points(ROWS)}))

    votes = mean_vote([weights.part("member", MEMBER_TYPES[kind])], weights.part("points", Points).rows, ROWS[HELD_OUT])

    np.testing.assert_allclose(votes, expected(ROWS[HELD_OUT]), atol=1e-3)


@pytest.mark.parametrize("kind", ["svm", "knn", "tree"])
def test_batched_scores_are_those_of_shuffling_one_variable_at_a_time(kind):
    vote, member = fitted(kind)
    held = ROWS[HELD_OUT]
    shuffled = np.random.default_rng([7, 1]).permuted(held, axis=0)

    def accuracy(rows):
        return np.mean((vote(rows) > 0.5) == CLASSES[HELD_OUT])

    scores = permutation_scores(Round(kind, member, HELD_OUT, vote(held), accuracy(held)), ROWS, CLASSES, 7)

    expected = [accuracy(held) - accuracy(np.where(np.arange(8) == variable, shuffled, held)) for variable in range(8)]
    np.testing.assert_allclose(scores, expected)


def test_the_selector_finds_the_variables_that_matter():
    selector = CumulativeVotingSelector(2, rounds=4, random_state=0).fit(ROWS, CLASSES)

    assert selector.get_support(indices=True).tolist() == [2, 5]
    assert not {"lda", "logistic", "bayes"} & set(selector.winners_)


def test_the_ensemble_learns_what_only_some_base_classifiers_can():
    rows = ROWS[:, [2, 5]]

    assert VotingEnsemble(4, random_state=0).fit(rows[FIT], CLASSES[FIT]).score(rows[HELD_OUT], CLASSES[HELD_OUT]) > 0.9
