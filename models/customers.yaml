name: customers
description: Changes to customers, captured from a database, kept as a history with one row for each version.
group: crm
fields:
  - {name: customer_id, type: int64, from: id}
  - {name: name, type: string, trim: true, required: true}
  - {name: email, type: string, trim: true, case: lower, pattern: "[^@ ]+@[^@ ]+"}
  - {name: country, type: string, case: upper, required: true, pattern: "[A-Z]{2}"}
  - {name: credit_limit, type: "decimal(12,2)", min: 0}
  - {name: last_login, type: timestamp}
  - {name: operation, type: string, case: upper, required: true, enum: [INSERT, UPDATE, DELETE]}
  - {name: changed_at, type: timestamp}
silver:
  format: delta
  mode: merge
  partition_by: [country]
  merge:
    keys: [customer_id]
    sequence_by: changed_at
    scd_type: 2
    apply_as_deletes: operation = 'DELETE'
    except_columns: [operation]
    track_history_columns: [name, email, country, credit_limit]
