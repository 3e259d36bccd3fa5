name: changes
stream: {delta: {table: events}}
fields:
  - {name: id, type: int64}
  - {name: at, type: timestamp}
  - {name: op, type: string}
checks:
  - {fresh: {field: at, max_age: 36h}, on_fail: warn}
  - {references: {field: id, table: everything, column: id}}
silver:
  format: delta
  mode: merge
  quarantine_table: refused
  merge: {keys: id, sequence_by: at, scd_type: 2, apply_as_deletes: op = 'D', except_columns: op}
