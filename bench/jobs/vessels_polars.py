"""vessels.sql in Polars: a job, and also a program that takes a table's folder and a file to write."""

import sys
from typing import Any

import polars as pl


def process_data(self: Any, input_tables: dict[str, pl.DataFrame]) -> pl.DataFrame:
    days = input_tables["ais"].group_by("dt", "mmsi")
    return days.agg(positions=pl.len().cast(pl.Int64), top_speed=pl.max("speed_over_ground"))


if __name__ == "__main__":
    process_data(None, {"ais": pl.read_parquet(sys.argv[1], hive_partitioning=True)}).write_parquet(sys.argv[2])
