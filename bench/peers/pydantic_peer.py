"""The narrow job in Pydantic, row by row, keeping each bad row's reasons: pydantic_peer.py IN.csv OUT_DIR"""

import csv
import itertools
import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import BaseModel, BeforeValidator, Field, ValidationError


def day_first(text: str) -> datetime:
    return datetime.strptime(text, "%d/%m/%Y %H:%M:%S")


class Position(BaseModel):
    timestamp: Annotated[datetime, BeforeValidator(day_first), Field(alias="# Timestamp")]
    mmsi: int = Field(alias="MMSI", ge=200_000_000, le=799_999_999)
    latitude: float = Field(alias="Latitude", ge=-90, le=90)
    longitude: float = Field(alias="Longitude", ge=-180, le=180)
    sog: float | None = Field(None, alias="SOG")
    cog: float | None = Field(None, alias="COG")
    heading: int | None = Field(None, alias="Heading")


SCHEMA = pa.schema(
    [("timestamp", pa.timestamp("us")), ("mmsi", pa.int64())]
    + [(name, pa.float64()) for name in ("latitude", "longitude", "sog", "cog")]
    + [("heading", pa.int32())]
)


def main(source: str, target: str) -> None:
    with (
        open(source, newline="") as lines,
        open(Path(target, "errors.jsonl"), "w") as errors,
        pq.ParquetWriter(Path(target, "rows.parquet"), SCHEMA) as writer,
    ):
        records = csv.DictReader(lines)
        while batch := list(itertools.islice(records, 100_000)):
            valid = []
            for record in batch:
                try:
                    valid.append(Position.model_validate({k: v for k, v in record.items() if v}).model_dump())
                except ValidationError as error:
                    print(error.json(include_url=False), file=errors)
            writer.write_table(pa.Table.from_pylist(valid, SCHEMA))


if __name__ == "__main__":
    main(*sys.argv[1:])
