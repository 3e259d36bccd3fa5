order_id BIGINT,
customer_id INT,
placed_at TIMESTAMP,
status STRING,
total DECIMAL(9,2) COMMENT 'In euros, with tax.',
delivery STRUCT<city: STRING, express: BOOLEAN>,
lines ARRAY<STRUCT<sku: STRING, quantity: INT>>
