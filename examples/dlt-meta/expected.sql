-- What each table should hold after both days, worked out from data/ alone. A view in the schema `expected` is a table.
-- For a quarantine table, `rules` stands for the rules in _rejection.
CREATE SCHEMA expected;

-- Flow 100: CSV with a rescued column, and history.
CREATE VIEW customer_events AS
SELECT op, changed_at::TIMESTAMPTZ AS changed_at, try_cast(customer_id AS INT) AS customer_id, first_name, last_name, email,
       CASE WHEN tier IS NOT NULL THEN json_object('tier', tier)::VARCHAR END AS _rescued_data,
       parse_filename(filename) AS file_name,
       CASE WHEN c.customer_id IS NULL THEN ['has_id', 'unusable']
            WHEN try_cast(c.customer_id AS INT) IS NULL THEN ['customer_id.parse']
            WHEN tier IS NOT NULL THEN ['nothing_rescued', 'unusable'] END AS rules
FROM read_csv('data/*/bronze/crm/customers/*', all_varchar = true, union_by_name = true, filename = true) c;

CREATE VIEW expected.raw_customers AS SELECT * EXCLUDE (rules) FROM customer_events WHERE rules IS NULL;
CREATE VIEW expected.customers_quarantine AS FROM customer_events WHERE rules IS NOT NULL;
CREATE VIEW expected.shop_customers AS
SELECT customer_id, first_name || ' ' || last_name AS name, lower(email) AS email, changed_at AS __START_AT,
       lead(changed_at) OVER (PARTITION BY customer_id ORDER BY changed_at) AS __END_AT
FROM expected.raw_customers QUALIFY op IS DISTINCT FROM 'D';

-- Flow 101: nested JSON and a backfill. The file with no order_id fails whole, and the till's late file is not read.
CREATE VIEW order_events AS
FROM read_json(['data/day1/bronze/web/orders/1.json', 'data/day2/bronze/web/orders/2.json'], columns = {
    order_id: 'BIGINT', customer_id: 'INT', placed_at: 'TIMESTAMPTZ', status: 'VARCHAR', total: 'DECIMAL(9,2)',
    delivery: 'STRUCT(city VARCHAR, express BOOLEAN)', lines: 'STRUCT(sku VARCHAR, quantity INT)[]'})
UNION ALL BY NAME
SELECT order_id::BIGINT AS order_id, customer_id::INT AS customer_id, status, total::DECIMAL(9,2) AS total,
       strptime(placed_at, '%d.%m.%Y %H:%M')::TIMESTAMPTZ AS placed_at
FROM read_csv('data/day1/bronze/mnt/till/orders/*', all_varchar = true, delim = ';');

CREATE VIEW expected.web_orders AS FROM order_events WHERE status <> 'test' AND coalesce(total >= 0, true);
CREATE VIEW expected.orders_quarantine AS SELECT *, ['negative_total'] AS rules FROM order_events WHERE total < 0;
CREATE VIEW expected.orders AS
SELECT order_id, customer_id AS customer, placed_at::DATE AS order_date, total, delivery.city AS city,
       coalesce(len(lines), 0)::INT AS line_count, upper(status) AS status
FROM expected.web_orders WHERE upper(status) <> 'CANCELLED';

-- Flow 102: a bronze table that is merged, and a silver one that follows it.
CREATE VIEW expected.erp_products AS
SELECT * EXCLUDE (op) FROM read_csv('data/*/bronze/erp/products/*', types = {version: 'INT', price: 'DECIMAL(7,2)'})
QUALIFY version = max(version) OVER (PARTITION BY sku) AND op <> 'D';
CREATE VIEW expected.products AS SELECT *, (price * 100)::INT AS cents FROM expected.erp_products WHERE price > 0;

-- Flow 103: a Delta table that delta-rs writes.
CREATE VIEW expected.sites AS FROM read_csv('data/*/sites.csv', types = {site_id: 'BIGINT', opened_on: 'DATE'});
CREATE VIEW expected.all_sites AS FROM expected.sites;
CREATE VIEW shops AS SELECT site_id AS store_id, town, opened_on FROM expected.sites WHERE kind = 'store';
CREATE VIEW expected.stores AS FROM shops WHERE town IS NOT NULL;
CREATE VIEW expected.stores_quarantine AS SELECT *, ['nowhere'] AS rules FROM shops WHERE town IS NULL;

-- Flows 200 and 201: Kafka and Event Hubs. Messages are sent in the order of their times.
CREATE VIEW messages AS
SELECT encode(key) AS key, encode(value) AS value, parse_filename(filename, true) AS topic, "partition",
       row_number() OVER (PARTITION BY topic, "partition" ORDER BY "at") - 1 AS "offset",
       "at" AS timestamp, "at"::DATE AS date, hour("at")::INT AS hour, minute("at")::INT AS minute,
       try_cast(value AS JSON) AS parsed
FROM read_json('data/*/topics/*', filename = true,
               columns = {'partition': 'INT', key: 'VARCHAR', 'at': 'TIMESTAMPTZ', value: 'VARCHAR'});

CREATE VIEW scan_events AS
SELECT * EXCLUDE (parsed), from_json(parsed, '{"sku": "VARCHAR", "quantity": "INT"}') AS parsed_records
FROM messages WHERE topic = 'scans';
CREATE VIEW expected.scan_messages AS
FROM scan_events WHERE parsed_records IS NOT NULL AND parsed_records.quantity IS DISTINCT FROM 0;
CREATE VIEW expected.scans_quarantine AS
SELECT *, ['no_quantity'] AS rules FROM scan_events WHERE parsed_records.quantity = 0
UNION ALL BY NAME
SELECT ['record.malformed'] AS rules FROM scan_events WHERE value IS NOT NULL AND parsed_records IS NULL;
CREATE VIEW expected.scans AS
SELECT decode(key) AS till, parsed_records.*, timestamp AS scanned_at FROM expected.scan_messages;

CREATE VIEW expected.fridge_messages AS
SELECT * EXCLUDE (parsed), from_json(parsed,
    '{"fridge": "VARCHAR", "celsius": "DOUBLE", "door_open": "BOOLEAN", "timestamp": "BIGINT"}') AS parsed_records
FROM messages WHERE topic = 'fridges';
CREATE VIEW expected.fridges AS
SELECT fridge, arg_max(celsius, timestamp) AS celsius, arg_max(door_open, timestamp) AS door_open, max(timestamp) AS read_at
FROM (SELECT parsed_records.* FROM expected.fridge_messages) GROUP BY fridge;
