"""Every statistical constant of our own, with what it is for and the value that gives the textbook method.

The constants were chosen by simulation, and docs/coverage.md shows how they do on other populations. Each is
read as `corrections.NAME` whenever it is used, so a study can set one and see what it changes.
"""

# ROC AUC. `interval="delong"` gives DeLong's textbook interval.

AUC_SMALL_CLASS = 100.0
"""Up to this many rows in the smaller class, a sample may well hold none of the hard cases, and the interval
allows for them in full. With 0 it is Newcombe's score interval at DeLong's variance."""

COLUMN_CORRELATION = 0.1
"""The correlation that a multiclass AUC assumes between a row's placements in other classes' columns, which
the summaries do not hold. With 0 the columns count as independent."""

# Other metrics of ranks.

BINOMIAL_PRIOR_ERRORS = 3.0
"""With few errors, the variance that the rows show is raised towards the binomial one, which counts as this
many errors. With 0 it is the variance of the rows' influences alone."""

UNSEEN_TOP_NEGATIVE = 0.15
"""Where negatives weigh more than positives, a sample often holds none among the top scores, which flatters
average precision. Its lower bound allows for this much of one. With 0 it makes no such allowance."""

KS_PEAK = 1.5
"""KS is a peak that was chosen for being high, so up to this much is added to z for its lower bound. That is
about Kolmogorov's critical value where the classes do not differ. With 0 it is Newcombe's interval."""

# Metrics of counts that are drawn. Two classes get Jeffreys' textbook prior of half a row in each cell.

HIT_PRIOR_DECAY = 1.0
MISTAKE_PRIOR_DECAY = 0.75
"""With K classes, each class's hits, and its mistakes of either kind, get ½·(2/K)^decay of a row. A prior
must shrink with the classes, since its pull on an average does not cancel as noise does. With 0 each count
gets Jeffreys' half a row."""

DRAW_SHORTFALL = 2.0
"""Draws of a share of n rows have only about n/(n + this) of its variance, so the interval of an average over
more than two classes is stretched to make that up. With 0 it is the central range of the draws."""

DRAW_BIASES = 3.0
"""Small classes bias a metric and the draws repeat that, so they lie two biases from the truth, and the prior
hides some more. The bound on the other side moves out by up to this many. With 0 it stays."""

CHAO_MARGIN = 1.5
"""Chao's estimate is a lower bound on the number of classes that a sample lacks, so it is raised by this
factor. With 1 it is Chao's own, and with 0 only listed classes count as lacking."""

# Means.

SKEW_SHIFT = 0.5
"""How far the variance at a bound moves with the sample's skewness. With 0 the margins are Student's."""

HIDDEN_SKEW = 3.0
"""A very skewed sample understates its population's skew, so on the side of the tail that shift counts up to
this many times. With 1 it counts once."""

FEW_ROWS_TAIL = 3.0
"""Where a few rows carry a loss, as when most errors are zero, the tail may be far longer than any that the
sample shows. Skewness beyond the limit above then counts this many times the mean's relative standard error.
With 0 it does not count."""

SKEW_OF_SQUARES = 3.75
"""For R², the skewness of the truth's squared deviations over their coefficient of variation. It is 2 for a
normal truth, and more with a tail. With 0 the truth's variance has Student's margins."""

CONFIDENT_MISTAKE = 5.0
"""The upper bound of log loss allows for unseen rows whose true class got a chance of p²/this, where p is the
share of the rarest class. The textbook interval allows for none."""
