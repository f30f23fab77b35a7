"""Write the demo's predictions to tumours.csv in the current folder."""

import numpy as np
import polars as pl
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

tumours = load_breast_cancer()
malignant = tumours.target == 0
# Only the ten mean measurements, which leaves the models some mistakes to show.
features = tumours.data[:, :10]
models = {
    "logistic": make_pipeline(StandardScaler(), LogisticRegression()),
    "tree": DecisionTreeClassifier(min_samples_leaf=10, random_state=0),
    "forest": RandomForestClassifier(min_samples_leaf=3, random_state=0),
}
folds = StratifiedKFold(5, shuffle=True, random_state=0)
radius = features[:, 0]
table = {
    "diagnosis": np.where(malignant, "malignant", "benign"),
    "size": np.select([radius < 13, radius < 15], ["small", "medium"], "large"),
}
for name, model in models.items():
    table[name] = cross_val_predict(model, features, malignant, cv=folds, method="predict_proba")[:, 1].round(
        6
    )
pl.DataFrame(table).write_csv("tumours.csv")
