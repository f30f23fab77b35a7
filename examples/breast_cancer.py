"""Name the class to find, compare three models on one ROC plot, and tune a threshold."""

from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

import steelyard as sy

X_train, X_test, y_train, y_test = train_test_split(
    *load_breast_cancer(return_X_y=True), test_size=0.2, random_state=42
)
models = {
    "logistic": LogisticRegression(max_iter=10000).fit(X_train, y_train),
    "tree": DecisionTreeClassifier(max_depth=5, random_state=42).fit(X_train, y_train),
    "forest": RandomForestClassifier(random_state=42).fit(X_train, y_train),
}
# In this data set 1 means benign, so the default recall would not be the share of cancers found.
cancer = {"labels": {0: "malignant", 1: "benign"}, "positive": 0}

report = sy.evaluate_model(models, X_test, y_test, **cancer)
print(report.verdict)
report.plot("roc").figure.savefig("roc.png")

tuned = sy.evaluate_model(models["logistic"], X_test, y_test, threshold=sy.Goal(maximize="f1"), **cancer)
print(tuned.verdict)
tuned.plot("threshold").figure.savefig("threshold.png")
