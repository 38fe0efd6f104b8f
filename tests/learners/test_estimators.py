import pytest
from sklearn.utils.estimator_checks import check_estimator
from wallscan.learners.max_likelihood import MaximumLikelihood
from wallscan.learners.svm import LSSVM, SVM
from wallscan.learners.voting import CumulativeVotingSelector, VotingEnsemble


@pytest.mark.parametrize(
    "estimator",
    [LSSVM(), SVM(), MaximumLikelihood(), CumulativeVotingSelector(variables=2, rounds=1), VotingEnsemble(rounds=2)],
    ids=lambda estimator: type(estimator).__name__,
)
def test_a_learner_passes_scikit_learns_own_checks(estimator):
    results = check_estimator(estimator, on_skip=None, on_fail=None)

    assert {result["check_name"]: result["exception"] for result in results if result["status"] == "failed"} == {}
    assert sum(result["status"] == "passed" for result in results) > 30
