"""Four models on one ROC plot. One has no probabilities, and an AUC of 1 still has an interval."""

from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import steelyard as sy

X, y = load_wine(return_X_y=True)
X_train, X_test, y_train, y_test = train_test_split(X[y < 2], y[y < 2], test_size=0.2, random_state=42)
models = {
    "logistic": LogisticRegression(max_iter=10000),
    "tree": DecisionTreeClassifier(random_state=0),
    "forest": RandomForestClassifier(random_state=0),
    "svc": SVC(),
}
report = sy.evaluate_model(
    {name: model.fit(X_train, y_train) for name, model in models.items()}, X_test, y_test
)
for name in models:
    print(f"{name}: {report[name, 'roc_auc']:.3f}")
report.plot("roc").figure.savefig("roc.png")
