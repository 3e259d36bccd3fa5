"""Writes, with delta-rs, a table that has a commit of each kind. Its path is the argument."""

import sys

import pyarrow as pa
from deltalake import DeltaTable, write_deltalake


def rows(*ids: int) -> pa.Table:
    return pa.table({"id": list(ids), "region": ["a/b" if i % 2 else None for i in ids]})


def with_amounts(*ids: int, kind: str = "int64") -> pa.Table:
    return rows(*ids).append_column("amount", pa.array([10 * i for i in ids], kind))


path = sys.argv[1]
write_deltalake(path, rows(1, 2), partition_by=["region"])  # version 0
write_deltalake(path, with_amounts(3, 4), mode="append", schema_mode="merge")  # 1
write_deltalake(path, with_amounts(5, 6), mode="append")  # 2
DeltaTable(path).optimize.compact()  # 3
write_deltalake(path, with_amounts(7), mode="append")  # 4
DeltaTable(path).delete("id = 3")  # 5
write_deltalake(path, with_amounts(8), mode="append")  # 6
narrower = with_amounts(9, kind="int32")
write_deltalake(path, narrower, mode="overwrite", schema_mode="overwrite", partition_by=["region"])  # 7
write_deltalake(path, with_amounts(10, kind="int32"), mode="append")  # 8
DeltaTable(path).create_checkpoint()
