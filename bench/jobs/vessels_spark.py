"""vessels.sql in Spark: a job, and also a program that takes a table's folder and a folder to write."""

import sys
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F


def process_data(self: Any, input_tables: dict[str, DataFrame]) -> DataFrame:
    days = input_tables["ais"].groupBy("dt", "mmsi")
    return days.agg(F.count("*").alias("positions"), F.max("speed_over_ground").alias("top_speed"))


if __name__ == "__main__":
    spark = SparkSession.Builder().master("local[*]").config("spark.ui.enabled", "false").getOrCreate()
    process_data(None, {"ais": spark.read.parquet(sys.argv[1])}).write.parquet(sys.argv[2].removesuffix(".parquet"))
    spark.stop()
