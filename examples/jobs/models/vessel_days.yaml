name: vessel_days
description: What each vessel did on each day.
group: ais
job:
  engine: duckdb
  run: examples/jobs/vessels/days.sql
  input_tables: {positions: ais}
  incremental: {column: dt, mode: window, last: 3}
fields:
  - {name: dt, type: date, required: true}
  - {name: mmsi, type: int64, required: true}
  - {name: positions, type: int64, required: true, min: 1}
  - {name: first_seen, type: timestamp, required: true}
  - {name: last_seen, type: timestamp, required: true}
  - {name: mean_knots, type: float64, min: 0}
  - {name: top_knots, type: float64, min: 0}
rules:
  - {name: seen_in_order, check: first_seen <= last_seen}
checks:
  - {unique: [dt, mmsi]}
silver: {partition_by: [dt]}
