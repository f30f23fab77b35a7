"""With one positive in twenty, accuracy says little until it is set beside always guessing the majority."""

from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression

import steelyard as sy

X, y = make_classification(2000, weights=[0.95, 0.05], random_state=0)
print(sy.evaluate_model(LogisticRegression(), X, y, cv=5, metrics=["f1", "recall", "precision", "accuracy"]))
