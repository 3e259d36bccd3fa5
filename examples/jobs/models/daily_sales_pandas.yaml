name: daily_sales_pandas
description: Sales by day, store and the customer's country.
group: sales
job:
  engine: pandas
  run: examples/jobs/sales/daily_pandas.py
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
