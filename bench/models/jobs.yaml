name: bench_vessels_go
job: {engine: go, run: github.com/cupel-data/cupel/bench/jobs.Vessels, input_tables: {ais: bench_narrow}}
fields:
  - {name: dt, type: date, required: true}
  - {name: mmsi, type: int64, required: true}
  - {name: positions, type: int64, required: true, min: 1}
  - {name: top_speed, type: float64}
---
name: bench_vessels_duckdb
job: {engine: duckdb, run: bench/jobs/vessels.sql, input_tables: {ais: bench_narrow}}
fields:
  - {name: dt, type: date, required: true}
  - {name: mmsi, type: int64, required: true}
  - {name: positions, type: int64, required: true, min: 1}
  - {name: top_speed, type: float64}
---
name: bench_vessels_pandas
job: {engine: pandas, run: bench/jobs/vessels_pandas.py, input_tables: {ais: bench_narrow}}
fields:
  - {name: dt, type: date, required: true}
  - {name: mmsi, type: int64, required: true}
  - {name: positions, type: int64, required: true, min: 1}
  - {name: top_speed, type: float64}
---
name: bench_vessels_polars
job: {engine: polars, run: bench/jobs/vessels_polars.py, input_tables: {ais: bench_narrow}}
fields:
  - {name: dt, type: date, required: true}
  - {name: mmsi, type: int64, required: true}
  - {name: positions, type: int64, required: true, min: 1}
  - {name: top_speed, type: float64}
---
name: bench_vessels_spark
job: {engine: spark, run: bench/jobs/vessels_spark.py, input_tables: {ais: bench_narrow}}
fields:
  - {name: dt, type: date, required: true}
  - {name: mmsi, type: int64, required: true}
  - {name: positions, type: int64, required: true, min: 1}
  - {name: top_speed, type: float64}
---
name: bench_track
job: {engine: go, run: github.com/cupel-data/cupel/bench/jobs.Track, input_tables: {ais: bench_narrow}}
fields:
  - {name: timestamp, type: timestamp, required: true}
  - {name: mmsi, type: int64, required: true}
  - {name: latitude, type: float64, required: true}
  - {name: longitude, type: float64, required: true}
