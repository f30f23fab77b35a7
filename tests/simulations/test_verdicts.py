from benchmarks.verdicts import best_of_many, rare_errors


def test_the_interval_quoted_for_the_best_of_twenty_equal_models_covers():
    quoted, own, _ = best_of_many("AUC 0.76", 100)
    assert quoted >= 0.92
    assert own < 0.85


def test_the_best_of_twenty_noise_models_seldom_beats_chance():
    assert best_of_many("noise scores", 100)[2] <= 0.06


def test_few_rows_name_no_winner_on_errors_that_they_may_lack():
    differs, outright, wrong_on_typical_errors = rare_errors(100, 200)
    assert differs > 0.3
    assert outright == 0
    assert wrong_on_typical_errors <= 0.06
