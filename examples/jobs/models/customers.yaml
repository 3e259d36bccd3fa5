name: customers
group: sales
fields:
  - {name: customer_id, type: int64, required: true}
  - {name: country, type: string, required: true, pattern: "[A-Z]{2}"}
checks:
  - {unique: [customer_id]}
silver: {format: delta}
