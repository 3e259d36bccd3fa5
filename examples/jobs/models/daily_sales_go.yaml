name: daily_sales_go
description: Sales by day, store and the customer's country.
group: sales
job:
  engine: go
  run: github.com/cupel-data/cupel/examples/jobs/sales.Daily
  input_tables: {orders: orders, customers: customers}
fields:
  - {name: day, type: date, required: true}
  - {name: store, type: string, required: true}
  - {name: country, type: string, required: true}
  - {name: orders, type: int64, required: true, min: 1}
  - {name: revenue, type: "decimal(18,2)", required: true}
checks:
  - {min_rows: 1}
  - {unique: [day, store, country]}
