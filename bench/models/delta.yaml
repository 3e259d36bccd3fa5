name: bench_delta
description: bench_narrow, as a Delta table.
fields:
  - {name: timestamp, type: timestamp, format: "%d/%m/%Y %H:%M:%S", required: true}
  - {name: mmsi, type: int64, required: true, min: 200000000, max: 799999999}
  - {name: latitude, type: float64, required: true, min: -90, max: 90}
  - {name: longitude, type: float64, required: true, min: -180, max: 180}
  - {name: speed_over_ground, type: float64, from: SOG}
  - {name: course_over_ground, type: float64, from: COG}
  - {name: heading, type: int32}
  - {name: source, type: string, expr: "'dma'"}
  - {name: dt, type: date, expr: to_date(timestamp)}
silver: {format: delta, partition_by: [source, dt]}
