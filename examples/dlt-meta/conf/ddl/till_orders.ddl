order_id BIGINT, customer_id INT, placed_at TIMESTAMP, status STRING, total DECIMAL(9,2)
