from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F


def process_data(self: Any, input_tables: dict[str, DataFrame]) -> DataFrame:
    sales = input_tables["orders"].join(input_tables["customers"], "customer_id")
    days = sales.groupBy(F.to_date("ordered_at").alias("day"), "store", "country")
    return days.agg(F.count("*").alias("orders"), F.sum("amount").alias("revenue"))
