import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from wallscan.learners.svm import LSSVM, SVM, majority

ROWS, CLASSES = make_blobs(120, centers=4, cluster_std=3, random_state=0)


def test_the_least_squares_machine_solves_the_papers_linear_system():
    signs = np.where(CLASSES % 2, 1.0, -1.0)
    omega = np.outer(signs, signs) * rbf_kernel(ROWS, gamma=0.1)
    system = np.block([[np.zeros((1, 1)), signs[None]], [signs[:, None], omega + np.eye(len(signs)) / 3]])
    bias, *alphas = np.linalg.solve(system, np.r_[0, np.ones(len(signs))])

    decisions = LSSVM(3, 0.1).fit(ROWS, CLASSES % 2).machine_.decisions(ROWS + 0.5)

    np.testing.assert_allclose(decisions[:, 0], rbf_kernel(ROWS + 0.5, ROWS, 0.1) @ (alphas * signs) + bias, atol=1e-8)


def test_the_pairwise_machines_are_libsvms():
    expected = SVC(C=3, gamma=0.1, decision_function_shape="ovo").fit(ROWS, CLASSES)

    decisions = SVM(3, 0.1).fit(ROWS, CLASSES).machine_.decisions(ROWS)

    np.testing.assert_allclose(decisions, -expected.decision_function(ROWS), atol=0.01)
    assert np.mean(majority(decisions, 4) == expected.predict(ROWS)) > 0.97


@pytest.mark.parametrize("learner", [LSSVM, SVM])
def test_a_machine_that_memorised_noise_is_not_confident(learner):
    random = np.random.default_rng(0)
    rows, classes = random.normal(size=(300, 10)), random.integers(0, 2, 300)

    fitted = learner(1000, 1.0).fit(rows, classes)

    assert np.mean(majority(fitted.machine_.decisions(rows), 2) == classes) == 1
    assert np.abs(fitted.predict_proba(random.normal(size=(300, 10))) - 0.5).mean() < 0.1
