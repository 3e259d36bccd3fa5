sku STRING, quantity INT
