"""Fits the five classifiers with scikit-learn, and takes out their arrays.

Each weighs the two roles equally, so that channels fuse on one scale whatever the base rate.
"""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from analyzer.common.arrays import Floats
from analyzer.evidence.liarornot.classifiers import (
    TREE_DEPTH,
    Bayes,
    Classifier,
    Forest,
    Linear,
    Neighbours,
)

TREES = 30
MIN_LEAF = 3
VARIANCE_FLOOR = 0.1  # of a feature's own; without it one empty bin outvotes all the rest


def _linear(x: Floats, deceiver: Floats, *, svm: bool) -> Linear:
    scaler = StandardScaler().fit(x)
    # Rows of length about 1, so that one penalty suits 2 features and 2,000 ranks alike.
    scale = scaler.scale_ * np.sqrt(x.shape[1])
    model = SVC(kernel="linear") if svm else LogisticRegression()
    model.set_params(class_weight="balanced").fit((x - scaler.mean_) / scale, deceiver)
    weights = model.coef_[0] / scale
    return Linear(weights, float(model.intercept_[0] - weights @ scaler.mean_))


def _bayes(x: Floats, deceiver: Floats) -> Bayes:
    scale = StandardScaler().fit(x).scale_
    model = GaussianNB(var_smoothing=0).fit(x, deceiver)
    bayes = Bayes(model.theta_, model.var_ + VARIANCE_FLOOR * scale**2, 1.0)
    bayes.temperature = max(float(bayes.log_odds(x).std()), 1.0)
    return bayes


def _neighbours(x: Floats, deceiver: Floats) -> Neighbours:
    return Neighbours(x, StandardScaler().fit(x).scale_, deceiver, round(len(x) ** 0.5))


def _forest(x: Floats, deceiver: Floats) -> Forest:
    model = RandomForestClassifier(
        TREES,
        max_depth=TREE_DEPTH,
        min_samples_leaf=MIN_LEAF,
        class_weight="balanced",
        random_state=0,
    )
    return forest_arrays(model.fit(x, deceiver))


def forest_arrays(model: RandomForestClassifier) -> Forest:
    roots, blocks = [0], []
    for tree in (estimator.tree_ for estimator in model.estimators_):
        own, leaf = np.arange(tree.node_count), tree.children_left < 0
        children = np.where(leaf, own, (tree.children_left, tree.children_right)) + roots[-1]
        columns = (tree.feature * ~leaf, tree.threshold, *children, tree.value[:, 0, 1])
        blocks.append(np.column_stack(columns))
        roots.append(roots[-1] + tree.node_count)
    return Forest(roots[:-1], np.concatenate(blocks))


# The simplest come first, and so win ties.
CLASSIFIERS: dict[str, Callable[[Floats, Floats], Classifier]] = {
    "logistic regression": partial(_linear, svm=False),
    "linear SVM": partial(_linear, svm=True),
    "naive Bayes": _bayes,
    "k-NN": _neighbours,
    "random forest": _forest,
}
