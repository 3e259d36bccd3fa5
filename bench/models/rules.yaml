name: bench_rules
description: The narrow model with ten ordinary rules, which nearly every row passes.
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
rules:
  - {name: plausible_speed, check: speed_over_ground IS NULL OR speed_over_ground < 102.3}
  - {name: course_in_degrees, check: course_over_ground IS NULL OR course_over_ground BETWEEN 0 AND 360}
  - {name: heading_in_degrees, check: heading IS NULL OR heading <= 359 OR heading = 511}
  - {name: off_null_island, check: NOT (latitude = 0 AND longitude = 0)}
  - {name: not_a_test_unit, check: "mmsi NOT IN (111111111, 123456789, 999999999)"}
  - {name: known_source, check: "source IN ('noaa', 'kystverket', 'dma')"}
  - {name: danish_source, check: source LIKE 'd%a'}
  - {name: after_launch, check: dt >= DATE '2006-01-01'}
  - {name: not_far_ahead, check: "datediff(date_add(dt, 1), DATE '2020-01-01') < 36500"}
  - {name: settled, check: timestamp + INTERVAL 1 HOUR < TIMESTAMP '2100-01-01 00:00:00'}
silver: {partition_by: [source, dt]}
