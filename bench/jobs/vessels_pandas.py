"""vessels.sql in pandas: a job, and also a program that takes a table's folder and a file to write."""

import sys
from typing import Any

import pandas as pd


def process_data(self: Any, input_tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    days = input_tables["ais"].groupby(["dt", "mmsi"], as_index=False, observed=True)
    return days.agg(positions=("timestamp", "size"), top_speed=("speed_over_ground", "max"))


if __name__ == "__main__":
    result = process_data(None, {"ais": pd.read_parquet(sys.argv[1])})
    result.assign(dt=pd.to_datetime(result["dt"].astype(str)).dt.date).to_parquet(sys.argv[2])
