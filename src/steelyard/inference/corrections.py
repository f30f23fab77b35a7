"""Every statistical constant of our own, with what it is for and the value that gives the textbook method.

The constants were chosen by simulation, and docs/validation.md shows how they do on other populations.
Each is read as `corrections.NAME` whenever it is used, so a study can set one and see what it changes.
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

UNSEEN_WHOLE_ROWS = 8.0
"""Where few rows hold an error, a multilabel metric's variance is raised towards that of rows that are wholly
right or wrong, which count as this many. With 0 it is Wilson's interval at the variance of the rows."""

MACRO_PRECISION_BIAS = 1.5
"""Average precision on a few positives runs higher than its first-order bias says, which shows in a mean over
many labels. That mean's lower bound allows for this many times the bias. With 0 it allows for none."""

UNSEEN_TOP_ROW = 0.5
"""The same bound allows for this much of an unseen row that tops every label's scores and has no label. With
0 it makes no such allowance."""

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
"""How far the variance at a bound moves with the sample's skewness. With 0 the interval is Student's,
though that of a loss still stays above zero and allows for unseen rows."""

HIDDEN_SKEW = 3.0
"""A very skewed sample understates its population's skew, so on the side of the tail that shift counts up to
this many times. With 1 it counts once."""

FEW_ROWS_TAIL = 3.0
"""Where a few rows carry a loss, as when most errors are zero, the tail may be far longer than any that the
sample shows. Skewness beyond the limit above then counts this many times the mean's relative standard error.
With 0 it does not count."""

LOSS_BEYOND_QUANTILE = 0.75
"""The upper bound of a forecast's loss allows for unseen truths beyond its quantiles, which are taken to
carry this share of the loss. With 0 it is the interval of any other mean loss."""

SKEW_OF_SQUARES = 3.75
"""For R², the skewness of the truth's squared deviations over their coefficient of variation. It is 2 for a
normal truth, and more with a tail. With 0 the truth's variance has Student's margins."""

CONFIDENT_MISTAKE = 5.0
"""The upper bound of log loss allows for unseen rows whose true class got a chance of p²/this, where p is the
share of the rarest class. The textbook interval allows for none."""

# Clusters. With the first two at 0, the variance is the cluster-robust one, corrected for leverage.

WORST_CASE_CLUSTERS = 1.0
"""A few errors cannot show whether errors come in clusters. So the worst case, in which the rows of a cluster
are all alike, counts as much as this many clusters do."""

SIZE_TREND = 6.0
"""A few clusters often lack the largest ones. So the square of a metric's trend with the clusters' size, over
their effective number, is added to the variance this many times."""

SIZE_TREND_NOISE = 3.0
"""That trend counts only as far as its square exceeds this many times its own variance."""

FEW_CLUSTERS = 10.0
"""Beyond this many clusters in effect, a sample is ever less likely to lack the large ones, and the trend
counts for ever less."""

# Paired tests.

TAIL_GROWTH = 2.0
"""Towards a long tail, the variance of a difference grows by this many times the skew seen, since the samples
that mislead are those that missed part of the tail. With 0 the test is Student's."""

HEAVY_TAIL_MARGIN = 0.375
"""A standard error that rests on k large differences is raised by this share over √k. With 0 it is the plain
standard error."""

SMALL_CLASS = 5.0
"""In an average over classes, the models' difference on a class of up to this many rows counts in full as the
noise that so small a class hides. With 0 the variance is that of the rows' influences alone."""

DELONG_DEGREES_OF_FREEDOM = 60.0
"""With fewer degrees of freedom, DeLong's test finds too many differences, and Student's t replaces its
normal curve. `interval="delong"` keeps DeLong's test."""

ROC_SLOPE_BANDWIDTH = 2.0
"""The slope of the ROC curve at a point is read over this many standard errors to either side. Any estimate
of a slope needs such a bandwidth, so there is no textbook value."""

# The bootstrap. With both at 0, the interval of a metric other than KS is the plain percentile one.

BOOTSTRAP_TERMS = 100.0
"""Percentiles are too narrow where the variance comes from fewer rows or clusters than this, so there they
are widened to hold the report's interval."""

BOOTSTRAP_CLASS_ROWS = 20.0
"""A class of n rows hides 1/n of its variance from the bootstrap, so a ranking metric's percentiles are also
widened where a class has fewer rows than this."""

# Models that were tuned or fitted on the rows.

UNSEEN_DEAR_ROW = 1.0
"""Where each miss has its own cost, a sample that lacks the dearest rows shows too low a mean and too little
spread. So the one unseen row that an interval of costs allows for is dearer than the typical one, by this
share of the design effect that the costs add. With 0 it is a typical row, as in Fay and Feuer's interval."""

TUNING_NOISE = 1.5
"""The optimism of a tuned threshold is itself estimated. That adds this share to the metric's variance, over
the cube root of the rarer class's rows. With 0 the optimism counts as known."""

PRECISION_START_SPACING = 2.5
PRECISION_MOST_STARTS = 8
"""The tests for a minimum precision start at several thresholds. Each flags about the first number times as
many rows as the one before, or more where the second number of starts would not span the rows. With one start
it is the fixed-sequence test."""

PRECISION_FALLBACK_ERRORS = 2.0
"""Where no threshold keeps that promise, they are ranked by their precision less this many standard errors.
Near 0 they are ranked by precision alone."""

CROSS_VALIDATION_DESIGN_EFFECTS = (2.0, 5.0)
"""The least and the most by which cross-validation raises a variance, since the folds' models share their
training rows. With (1, 1) the held-out rows count as independent."""

# The test of excess loss, behind weak slices and weak spots.

OWN_VARIANCE_SHARE = 1 / 3
"""The variance seen in a group has this share in a blend with the variance expected of it, since that blend
follows the tail of the likelihood ratio. With 0 it is the expected variance alone."""

MOST_BANDS_A_CLASS = 50
ROWS_A_BAND = 30
"""Rows are compared within bands of similar predictions. A score has up to the first number of bands for each
class, and a regression's bands hold about the second number of rows or more. There are no textbook values."""

LEAST_BAND_VARIANCE = 1e-3
"""Where a band's residuals are all but equal, its variance is taken as this share of their mean square. With
0 it is the plain variance."""

# The search for weak spots. These choose which regions are tested, and have no part in the test.

SPOT_BOUND_COST = 2.0
SPOT_DIGIT_COST = 0.7
SPOT_SECOND_COLUMN_COST = 8.0
"""What each bound, each digit of a bound, and a second column take from a region's z². They keep a spot's
description short. With 0 its length does not count."""

SPOT_SECOND_COLUMN_GAIN = 0.05
"""However many rows there are, a second column must also add this share to z². With 0 its cost decides."""

SPOT_LEAST_REST = 1 / 3
"""A second column is left out where the rows that it cuts off have this share of the excess of those that it
keeps, each for their variance, since it then marks only a piece of the region. With infinity it stays."""

SPOT_PRIOR_ROWS = 10
"""Each region's variance is raised by that of this many rows, so that a few rows cannot make a spot. It must
be above 0."""

MIX_SHIFT_DEVIATIONS = 5
"""A column counts as shifting the mix of classes if its chi-squared lies this many standard deviations above
what chance gives. With infinity no column does."""

# What a finding counts as worth acting on. With 0, any effect beyond chance is reported.

MATERIAL_CALIBRATION_ERROR = 0.1
"""A calibration error matters from this part of the rarer class's share."""

GROSS_LOSS_RATIO = 2.0
"""A region whose loss is this many times that of like rows is a weak spot even where its metric is no worse,
as with a biased score that still ranks well. With 1 any material excess loss makes a spot."""

MATERIAL_EXCESS_LOSS = 1 / 8
"""A slice is weak only if this part of its loss is excess. Less can come from the bands' width alone."""

POOLED_AUC_LOSS = 0.05
"""A smaller loss of AUC from pooling the folds hardly changes the other metrics of a ranking."""

# Changes over time.

CHANGE_PRIOR_PERIODS = 2.0
"""The test for a change learns from the periods how much more they vary than their errors imply. It adds this
many that vary just as implied, so that a short series has power. With 0 it is the quasi-likelihood t-test."""

CHANGE_FEWEST_FOR_CORRELATION = 20.0
"""From this many periods on, that test allows for the correlation of neighbouring periods. Fewer cannot show
it. With infinity the periods count as independent."""

# The gate.

GATE_FEWEST_ROWS = 10
"""The interval of a mean rests on the spread that the rows show, and a gate on fewer rows than this fails.
With 0 any number of rows will do."""

GATE_CHAMPION_RISK = 0.8
"""A one-sided bound on a difference errs a little more often than stated, so a rule against the champion
takes this share of the gate's risk. With 1 it is the stated risk."""

GATE_AMPLE_ROWS = 200.0
"""A regression's errors have no ceiling, and a sample that lacks the large ones looks too good. Under this
many rows, the gate's risk shrinks in proportion to the rows. With 1 it is the stated risk."""

GATE_UNSEEN_SQUARES = 50.0
"""A few dozen rows often hold none of the large errors that make up most of a mean square, and then show no
skew either. So a gate allows for unseen squared errors that add up to this many mean ones. With 0 it
does not."""

GATE_FEW_ROWS = 80.0
"""Under this many rows, that risk also shrinks by the cube of the proportion. With 1 it does not."""
