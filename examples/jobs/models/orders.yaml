name: orders
group: sales
fields:
  - {name: order_id, type: int64, required: true}
  - {name: customer_id, type: int64, required: true}
  - {name: store, type: string, required: true, description: A code such as 007.}
  - {name: ordered_at, type: timestamp, required: true}
  - {name: amount, type: "decimal(12,2)", required: true, min: 0}
checks:
  - {unique: [order_id]}
  - {references: {field: customer_id, table: customers, column: customer_id}}
silver: {partition_by: [store]}
