import importlib
import sys

import numpy as np
import pytest

import steelyard as sy

sql = pytest.importorskip("pyspark.sql")
pytestmark = pytest.mark.xdist_group("spark")


@pytest.fixture(scope="module")
def spark(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        settings = {
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.driver.host": "127.0.0.1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        }
        with sql.SparkSession.builder.master("local[2]").config(map=settings).getOrCreate() as session:
            yield session


@pytest.fixture(scope="module")
def frame(spark, table):
    return spark.createDataFrame(table)


def spread(frame, partitions):
    """Rows alike go together, so partitions lack slices and classes, and some are empty."""
    return frame.repartition(partitions, "animal", "n", "y")


def test_every_kind_of_job(assert_same, frame, table, job):
    assert_same(sy.evaluate(data=spread(frame, 7), **job), sy.evaluate(data=table, **job))


@pytest.mark.parametrize("partitions", [1, 7, 64])
def test_any_partitioning_gives_the_report_in_memory(assert_same, spark, frame, table, partitions):
    job = {"truth": "y", "score": ["fine", "tied"], "weight": "w"}
    report = sy.evaluate(data=spread(frame, partitions), memory="200kB", **job)
    assert_same(report, sy.evaluate(data=table, **job))
    assert not spark.sparkContext._jsc.getPersistentRDDs()


def test_columns_of_costs_give_the_report_in_memory(assert_same, frame, table):
    job = {"truth": "y", "score": ["fine", "tied"], "cost_fp": "age", "cost_fn": "price", "by": "region"}
    assert_same(sy.evaluate(data=spread(frame, 3), **job), sy.evaluate(data=table, **job))


def test_each_bucket_has_a_partition_of_its_own(spark):
    from steelyard.sources.large.on_spark import _one_partition_a_tag

    tags = _one_partition_a_tag(spark.range(9).selectExpr("int(id) as tag"), 9)
    assert dict(tags.select("tag", sql.functions.spark_partition_id()).collect()) == {n: n for n in range(9)}


@pytest.fixture
def serverless(monkeypatch, frame):
    def forbidden(*_):
        raise RuntimeError("[NOT_SUPPORTED_WITH_SERVERLESS] PERSIST TABLE is not supported.")

    for method in ("persist", "unpersist", "cache", "checkpoint", "localCheckpoint"):
        monkeypatch.setattr(type(frame), method, forbidden)


def test_the_report_is_the_same_where_caching_is_forbidden(assert_same, frame, table, serverless):
    job = {"truth": "y", "score": ["fine", "tied"], "weight": "w"}
    assert_same(sy.evaluate(data=spread(frame, 3), memory="200kB", **job), sy.evaluate(data=table, **job))


def test_rows_that_change_between_uncached_reads_are_refused(frame, serverless):
    changing = frame.withColumn("fine", sql.functions.expr("double(reflect('java.lang.Math', 'random'))"))
    with pytest.raises(sy.InputError, match="changed between two reads"):
        sy.evaluate("y", score="fine", data=changing)


def test_a_vector_of_probabilities_and_parts_of_many_chunks(assert_same, spark):
    from pyspark.ml.functions import array_to_vector

    score = sql.functions.rand(0)
    frame = spark.range(400_000, numPartitions=2).select(
        (sql.functions.rand(9) < score).cast("double").alias("the.label"),
        array_to_vector(sql.functions.array(1 - score, score)).alias("probability"),
        score.alias("score"),
    )
    rows = frame.drop("probability").toPandas()
    expected = sy.evaluate(np.array(rows["the.label"]), score=np.array(rows["score"]))
    report = sy.evaluate("the.label", proba="probability", data=frame)
    assert report["roc_auc"].value == pytest.approx(expected["roc_auc"].value, abs=1e-12)


def test_errors_reach_the_user_as_they_are(frame):
    with pytest.raises(sy.InputError, match=r"'gappy' has \d+ missing values"):
        sy.evaluate("y", score="gappy", data=frame)
    with pytest.raises(sy.InputError, match="no rows"):
        sy.evaluate("y", score="fine", data=frame.limit(0))


@pytest.mark.filterwarnings("ignore")  # pandas on Spark warns of its own settings.
def test_pandas_on_spark_is_read_as_its_spark_frame(spark):
    try:
        importlib.import_module("pyspark.pandas")
    except (ImportError, AttributeError):  # Spark 3.5 reads `np.NaN`, which NumPy 2 lacks.
        pytest.skip("pandas on Spark does not load with this pandas and NumPy")
    rows = [(1, 0.9), (1, 0.4), (0, 0.5), (0, 0.1)]
    frame = spark.createDataFrame(rows, ["y", "s"]).pandas_api()
    assert sy.evaluate("y", score="s", data=frame)["roc_auc"].value == 0.75
    with pytest.raises(sy.InputError, match="Pass its frame as `data=`"):
        sy.evaluate(frame["y"], score=frame["s"])


@pytest.mark.parametrize("names", [["cat", "dog", "owl"], [0, 1, 2]], ids=["text", "numbers"])
def test_the_classes_are_in_the_order_of_the_string_indexer(spark, names):
    from pyspark.ml import Pipeline
    from pyspark.ml.classification import DecisionTreeClassifier
    from pyspark.ml.feature import StringIndexer, VectorAssembler

    rng = np.random.default_rng(0)
    codes = rng.choice(3, 600, p=[0.15, 0.3, 0.55])
    pets = rng.choice(3, 600, p=[0.3, 0.55, 0.15])  # A feature with the same values in another order.
    rows = zip(codes, pets, rng.normal(codes, 0.3).tolist(), strict=True)
    frame = spark.createDataFrame([(names[y], names[pet], x) for y, pet, x in rows], ["y", "pet", "x"])
    stages = [
        StringIndexer(inputCols=["pet", "y"], outputCols=["pet_index", "label"]),
        VectorAssembler(inputCols=["x"], outputCol="features"),
        DecisionTreeClassifier(maxDepth=2),
    ]
    scored = Pipeline(stages=stages).fit(frame).transform(frame)
    accuracy = pytest.approx(scored.where("label = prediction").count() / 600)
    assert sy.evaluate("y", proba="probability", data=scored)["accuracy"].value == accuracy
    assert sy.evaluate("y", pred="prediction", data=scored)["accuracy"].value == accuracy
    if isinstance(names[0], str):
        with pytest.raises(sy.InputError, match=r"StringIndexer.*`labels=`"):
            sy.evaluate("y", proba="probability", data=scored.drop("label"))
        listed = sy.evaluate("y", proba="probability", labels=names[::-1], data=scored.drop("label"))
        assert listed["accuracy"].value == accuracy


def test_a_lambda_equal_to_a_built_in_loss(frame, table, twin, assert_twins):
    own, key, job = twin
    report = sy.evaluate(data=spread(frame, 3), metrics=[own], **job)
    assert_twins(report, own.key, sy.evaluate(data=table, **job), key)


def test_periods(spark, assert_same_periods):
    assert_same_periods(lambda dated: spark.createDataFrame(dated).repartition(3))
