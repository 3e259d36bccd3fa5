name: bench_merge
fields:
  - {name: id, type: int64}
  - {name: name, type: string}
  - {name: email, type: string}
  - {name: country, type: string}
  - {name: balance, type: float64}
  - {name: visits, type: int64}
  - {name: seq, type: int64}
  - {name: op, type: string}
silver:
  format: delta
  mode: merge
  merge: {keys: [id], sequence_by: seq, apply_as_deletes: op = 'D', except_columns: [op]}
