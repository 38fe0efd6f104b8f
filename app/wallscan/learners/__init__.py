"""scikit-learn estimators of the three papers."""
