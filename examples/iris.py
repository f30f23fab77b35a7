"""Three classes: the matrix, and the macro, micro and weighted averages."""

from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

import steelyard as sy

iris = load_iris()
X_train, X_test, y_train, y_test = train_test_split(iris.data, iris.target, test_size=0.2, random_state=42)
model = LogisticRegression(max_iter=1000).fit(X_train, y_train)
print(sy.evaluate_model(model, X_test, y_test, labels=dict(enumerate(iris.target_names))))
