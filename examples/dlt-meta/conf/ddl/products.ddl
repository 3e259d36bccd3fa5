op STRING, version INT, sku STRING, name STRING, price DECIMAL(7,2)
