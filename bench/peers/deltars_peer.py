"""Merges a CSV file of changes into a Delta table with delta-rs, as models/merge.yaml does."""

import sys

import pyarrow as pa
from deltalake import DeltaTable
from pyarrow import csv


def main(changes: str, table: str) -> None:
    source = csv.read_csv(changes, convert_options=csv.ConvertOptions(column_types={"balance": pa.float64()}))
    (
        DeltaTable(table)
        .merge(source, "t.id = s.id", source_alias="s", target_alias="t")
        .when_matched_delete("s.op = 'D' AND s.seq >= t.seq")
        .when_matched_update_all("s.seq >= t.seq", except_cols=["op"])
        .when_not_matched_insert_all("s.op <> 'D'", except_cols=["op"])
        .execute()
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
