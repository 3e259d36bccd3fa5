"""`tables.py LAKE DAY` writes a day's sites with delta-rs, and `tables.py LAKE` checks every table."""

import sys
from pathlib import Path

import duckdb
from deltalake import DeltaTable, write_deltalake


def add_sites(db: duckdb.DuckDBPyConnection, silver: Path, day: str) -> None:
    sites = db.read_csv(f"data/{day}/sites.csv", dtype={"site_id": "BIGINT", "opened_on": "DATE"})
    write_deltalake(silver / "sites", sites.to_arrow_table(), mode="append")


def differences(db: duckdb.DuckDBPyConnection, folder: Path) -> list[str]:
    loaded = db.from_arrow(DeltaTable(folder).to_pyarrow_table())
    if "_rejection" in loaded.columns:
        loaded = loaded.select("* EXCLUDE (_rejection), list_sort([e.rule FOR e IN _rejection.errors]) AS rules")
    expected = db.sql(f"FROM expected.{folder.name}")
    got, want = ({name: str(kind) for name, kind in zip(r.columns, r.types, strict=True)} for r in (loaded, expected))
    if got != want:
        return [f"has the columns {got}, and should have {want}"]
    columns = ", ".join(f'"{name}"::VARCHAR' for name in want)
    rows, wanted = (sorted(r.select(columns).fetchall(), key=repr) for r in (loaded, expected))
    return [] if rows == wanted and rows else [f"has {rows}", f"should have {wanted}"]


def check(db: duckdb.DuckDBPyConnection, silver: Path) -> None:
    db.execute(Path("expected.sql").read_text(encoding="utf-8"))
    views = db.sql("SELECT view_name FROM duckdb_views() WHERE schema_name = 'expected'").fetchall()
    names = sorted({name for (name,) in views} | {folder.name for folder in silver.iterdir()})
    faults = [f"{name} {fault}" for name in names for fault in differences(db, silver / name)]
    if faults:
        sys.exit("\n".join(faults))
    print(len(names), "tables agree")


def main() -> None:
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    db.execute("SET TimeZone = 'UTC'")
    silver = Path(sys.argv[1]) / "silver"
    if len(sys.argv) > 2:
        add_sites(db, silver, sys.argv[2])
    else:
        check(db, silver)


if __name__ == "__main__":
    main()
