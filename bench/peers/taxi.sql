-- taxi.yaml's job in DuckDB: no sniffing, types read directly, bad rows dropped.
COPY (
  SELECT * REPLACE (timezone('America/New_York', pickup_at) AS pickup_at, timezone('America/New_York', dropoff_at) AS dropoff_at)
  FROM read_csv('@IN@', auto_detect = false, header = true, quote = '"', escape = '"', ignore_errors = true, columns = {
      vendor_id: 'INTEGER', pickup_at: 'TIMESTAMP', dropoff_at: 'TIMESTAMP', passengers: 'INTEGER',
      distance: 'DECIMAL(8,2)', pickup_zone: 'INTEGER', dropoff_zone: 'INTEGER', payment: 'VARCHAR',
      fare: 'DECIMAL(10,2)', tip: 'DECIMAL(10,2)', tolls: 'DECIMAL(10,2)', total: 'DECIMAL(10,2)', remark: 'VARCHAR'})
  WHERE fare >= 0 AND dropoff_at >= pickup_at
) TO '@OUT@' (FORMAT parquet, COMPRESSION snappy, ROW_GROUP_SIZE 100000);
