"""Write credit.csv: a year of made-up loans with twenty features, two models' scores, and three faults.

- From October, card use and recent inquiries no longer tell who defaults, so both models decay.
- Brokers overstate incomes above 52,000, and those files are so doctored that their scores say nothing.
- Rural applicants have shorter histories and lower bureau scores, so they are flagged more often.
"""

import numpy as np
import polars as pl
from scipy.special import expit


def make_credit(seed=0, rows=60_000):
    """The loans as a data frame. `old` and `new` are each model's probability of default."""
    rng = np.random.default_rng(seed)

    def pick(**shares):
        return rng.choice(list(shares), rows, p=list(shares.values()))

    def gaps(values, share):
        return pl.Series(np.where(rng.random(rows) < share, np.nan, values), nan_to_null=True)

    date = np.datetime64("2025-01-01") + np.sort(rng.integers(0, 365, rows))
    area, channel = pick(urban=0.7, rural=0.3), pick(branch=0.45, online=0.4, broker=0.15)
    income = rng.lognormal(10.6, 0.45, rows).round(-2)

    # Seven standard normal traits drive the risk. Six show in the features, and one in bank statements.
    traits = rng.normal(size=(7, rows))
    traits[:2] += 0.42 * (area == "rural")
    bureau, history, debt, arrears, card_use, inquiries, statements = traits
    effects = np.array([0.9, 0.5, 0.6, 0.5, 0.7, 0.5, 0.5])
    new = effects @ traits - 3.2
    # The old model lacks the statements, and its slope is a little flatter to allow for that.
    old = 0.97 * (new - effects[6] * statements)

    real = traits.copy()
    is_late, is_doctored = date >= np.datetime64("2025-10-01"), (channel == "broker") & (income > 52_000)
    real[4:6, is_late] = rng.normal(size=(2, is_late.sum()))
    real[:, is_doctored] = rng.permutation(real[:, is_doctored], axis=1)
    defaulted = rng.random(rows) < expit(effects @ real - 3.2)

    features = {
        "area": area,
        "channel": channel,
        "income": income.astype(int),
        "bureau_score": np.clip(690 - 55 * bureau, 300, 850).astype(int),
        "history_months": np.exp(4.4 - 0.6 * history).astype(int),
        "debt_to_income": expit(0.6 * debt - 0.8).round(3),
        "days_in_arrears": np.maximum(12 * arrears, 0).astype(int),
        "card_use": expit(card_use - 0.3).round(3),
        "inquiries": np.exp(0.4 + 0.7 * inquiries).astype(int),
        "age": np.clip(21 + rng.gamma(4, 5, rows), 21, 80).astype(int),
        "amount": rng.lognormal(9.2, 0.6, rows).round(-2).astype(int),
        "term": rng.choice([12, 24, 36, 60], rows),
        "purpose": pick(car=0.3, home=0.2, debts=0.3, study=0.05, other=0.15),
        "housing": pick(rent=0.45, mortgage=0.4, own=0.15),
        "employment": pick(salaried=0.7, freelance=0.2, retired=0.1),
        "years_in_job": gaps(rng.exponential(6, rows).round(1), 0.06),
        "savings": gaps(rng.lognormal(8, 1.3, rows).round(-1), 0.15),
        "open_accounts": rng.poisson(5, rows),
        "dependants": rng.poisson(0.9, rows),
        "region": pick(north=0.2, south=0.3, east=0.3, west=0.2),
    }
    loans = {"loan_id": [f"L{number:06}" for number in range(rows)], "date": date}
    outcomes = {"old": expit(old).round(4), "new": expit(new).round(4), "defaulted": defaulted.astype(int)}
    return pl.DataFrame(loans | features | outcomes)


if __name__ == "__main__":
    make_credit().write_csv("credit.csv")
