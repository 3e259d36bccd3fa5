from typing import Any

import polars as pl


def process_data(self: Any, input_tables: dict[str, pl.DataFrame]) -> pl.DataFrame:
    sales = input_tables["orders"].join(input_tables["customers"], on="customer_id")
    day = pl.col("ordered_at").dt.date().alias("day")
    return sales.group_by(day, "store", "country").agg(orders=pl.len(), revenue=pl.sum("amount"))
