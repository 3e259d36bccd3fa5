SELECT CAST(ordered_at AS DATE) AS day, store, country, count(*) AS orders, sum(amount) AS revenue
FROM orders JOIN customers USING (customer_id)
GROUP BY ALL;
