name: ais_noaa
description: Vessel positions in US waters, from NOAA's MarineCadastre.
group: ais
match: ["**/AIS_*"]
fields:
  - {name: timestamp, type: timestamp, from: BaseDateTime, required: true}
  - {name: mmsi, type: int64, required: true, min: 200000000, max: 799999999}
  - {name: latitude, type: float64, from: [LAT, latitude], required: true, min: -90, max: 90}
  - {name: longitude, type: float64, from: [LON, longitude], required: true, min: -180, max: 180}
  # AIS says "not available" with a speed of 102.3, a course of 360 and a heading of 511.
  - {name: speed_over_ground, type: float64, from: SOG, nulls: [102.3]}
  - {name: course_over_ground, type: float64, from: COG, nulls: [360]}
  - {name: heading, type: int32, nulls: [511]}
  - {name: source, type: string, expr: "'noaa'"}
  - {name: dt, type: date, expr: to_date(timestamp)}
checks:
  - {min_rows: 1}
  - {unique: [timestamp, mmsi], on_fail: warn}
silver: {table: ais, partition_by: [source, dt]}
