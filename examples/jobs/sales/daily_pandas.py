from typing import Any

import pandas as pd


def process_data(self: Any, input_tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    sales = input_tables["orders"].merge(input_tables["customers"], on="customer_id")
    sales["day"] = sales["ordered_at"].dt.date
    return sales.groupby(["day", "store", "country"]).agg(orders=("order_id", "count"), revenue=("amount", "sum"))
