"""Two regressions, compared on the same rows, with the three usual plots."""

from sklearn.datasets import load_diabetes
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import train_test_split

import steelyard as sy

X_train, X_test, y_train, y_test = train_test_split(
    *load_diabetes(return_X_y=True), test_size=0.2, random_state=42
)
models = {"linear": LinearRegression().fit(X_train, y_train), "ridge": Ridge().fit(X_train, y_train)}
report = sy.evaluate_model(models, X_test, y_test)
print(report)
for kind in ("predicted", "residuals", "residual_histogram"):
    report.plot(kind).figure.savefig(f"{kind}.png")
