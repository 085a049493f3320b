"""Models: scikit-learn estimators for any ordered scale or range, paired with a featuriser."""
