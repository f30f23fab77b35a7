"""The whole report on one fitted model."""

from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

import steelyard as sy

X, y = make_classification(1000, 20, random_state=100)
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.3, random_state=100)
print(sy.evaluate_model(LogisticRegression().fit(X_train, y_train), X_test, y_test))
