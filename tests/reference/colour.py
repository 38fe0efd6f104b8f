"""The efflorescence paper's classifiers, asked about every pixel."""

import numpy as np
from scipy import stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


def svm(pixels, deposit):
    return make_pipeline(StandardScaler(), SVC(C=10)).fit(pixels, deposit).predict


def forest(pixels, deposit):
    return make_pipeline(StandardScaler(), RandomForestClassifier(random_state=0)).fit(pixels, deposit).predict


def max_likelihood(pixels, deposit):
    """Eq. 3. A colour beyond 99.9% of the deposit's Gaussian stays unclassified, and so is not deposit."""
    wall, salt = (
        stats.multivariate_normal(part.mean(0), np.cov(part.T)) for part in (pixels[~deposit], pixels[deposit])
    )
    threshold = salt.logpdf(salt.mean) - stats.chi2.isf(0.001, 3) / 2
    return lambda colours: salt.logpdf(colours) > np.maximum(wall.logpdf(colours), threshold)


CLASSIFIERS = {"rgb-svm": svm, "rgb-max-likelihood": max_likelihood, "rgb-forest": forest}
