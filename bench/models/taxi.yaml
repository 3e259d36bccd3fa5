name: bench_taxi
fields:
  - {name: vendor_id, type: int32}
  - {name: pickup_at, type: timestamp, timezone: America/New_York, required: true}
  - {name: dropoff_at, type: timestamp, timezone: America/New_York, required: true}
  - {name: passengers, type: int32}
  - {name: distance, type: "decimal(8,2)"}
  - {name: pickup_zone, type: int32}
  - {name: dropoff_zone, type: int32}
  - {name: payment, type: string}
  - {name: fare, type: "decimal(10,2)", required: true, min: 0}
  - {name: tip, type: "decimal(10,2)"}
  - {name: tolls, type: "decimal(10,2)"}
  - {name: total, type: "decimal(10,2)"}
  - {name: remark, type: string}
rules:
  - {name: ends_after_start, check: dropoff_at >= pickup_at}
