name: everything
description: Each kind of thing that generated code asks of the runtime.
match: ["everything/{region}/*"]
source: {nulls: ["-"], unknown_columns: rescue, missing_columns: ignore, limits: {nesting: 8}}
functions:
  unescape: {go: net/url.QueryUnescape, args: [string], returns: string}
fields:
  - {name: id, type: int64, required: true, min: 1}
  - {name: flag, type: bool, default: false}
  - {name: tiny, type: int8, max: 9, on_fail: nullify}
  - {name: small, type: int16, from: [little, small], nulls: [0], on_fail: warn}
  - {name: prime, type: int32, enum: [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53], on_fail: drop}
  - {name: single, type: float32, min: 0}
  - {name: double, type: float64, max: 90}
  - {name: price, type: "decimal(30,2)", min: 0, max: 100000000000000000000, default: 1.5}
  - {name: word, type: string, trim: true, case: lower, mapping: {x: a%20b}, min_length: 2, pattern: "[a-z0-9%]+"}
  - {name: bytes, type: binary, max_length: 3}
  - {name: day, type: date, format: "%d/%m/%Y"}
  - {name: at, type: timestamp, timezone: Europe/Oslo, ambiguous: latest}
  - {name: clock, type: timestamp_ntz, omit: true}
  - {name: tags, type: list<string>, split: ";", enum: [a, b]}
  - {name: scores, type: "map<string,int32>"}
  - name: lines
    type: list<struct>
    fields:
      - {name: sku, type: string, required: true}
      - {name: count, type: int32, default: 1}
  - {name: region, type: string, expr: _path.region}
  - {name: origin, type: string, expr: "concat(_metadata.file_name, ':', _row)"}
  - {name: extra, type: string, expr: _rescued_data}
  - {name: plain, type: string, expr: unescape(word)}
  - {name: month, type: string, expr: "date_format(from_utc_timestamp(at, 'Asia/Tokyo'), 'yyyy-MM')"}
  - {name: total, type: "decimal(38,2)", expr: price * size(lines)}
  - name: pair
    type: struct
    expr: named_struct('share', 12 div small, 'hour', hour(clock))
    fields: [{name: share, type: int64}, {name: hour, type: int32}]
where: id <> 99
rules:
  - {name: low, check: double IS NULL OR double < single, on_fail: warn}
  - {name: abroad, check: "word IS NULL OR word <> _path.region AND word NOT RLIKE '^z+$'"}
checks:
  - {max_rejected_percent: 90}
  - {unique: id, on_fail: drop}
silver: {partition_by: region, compression: zstd}
