name: taxi_trips
description: Yellow cab trips from New York City's Taxi and Limousine Commission.
match: ["**/yellow_tripdata_*"]
fields:
  - {name: vendor_id, type: int8, required: true}
  - name: pickup_at
    description: When the meter was engaged. The files give New York's local time.
    type: timestamp
    from: [pickup_datetime, tpep_pickup_datetime]
    timezone: America/New_York
    ambiguous: earliest
    required: true
  - name: dropoff_at
    description: When the meter was disengaged.
    type: timestamp
    from: [dropoff_datetime, tpep_dropoff_datetime]
    timezone: America/New_York
    ambiguous: latest
    required: true
  - {name: passenger_count, type: int8, min: 1, max: 9, on_fail: nullify, description: As entered by the driver.}
  - {name: trip_distance, type: "decimal(8,2)", required: true, min: 0, description: In miles.}
  - {name: store_and_forward, type: bool, from: store_and_fwd_flag}
  - {name: pickup_zone, type: int16, from: [pickup_location_id, PULocationID], min: 1, max: 265}
  - {name: dropoff_zone, type: int16, from: [dropoff_location_id, DOLocationID], min: 1, max: 265}
  - name: payment_type
    type: string
    mapping: {1: card, 2: cash, 3: no_charge, 4: dispute, 5: unknown, 6: voided}
    enum: [card, cash, no_charge, dispute, unknown, voided]
  - {name: fare_amount, type: "decimal(10,2)", required: true}
  - {name: tip_amount, type: "decimal(10,2)", required: true}
  - {name: tolls_amount, type: "decimal(10,2)", required: true}
  - {name: congestion_surcharge, type: "decimal(10,2)", default: 0}
  - {name: total_amount, type: "decimal(10,2)", required: true}
  - name: pickup_month
    description: The month in New York.
    type: string
    expr: date_format(from_utc_timestamp(pickup_at, 'America/New_York'), 'yyyy-MM')
rules:
  - name: ends_after_start
    check: dropoff_at >= pickup_at
  - name: total_covers_its_parts
    check: total_amount >= fare_amount + tip_amount + tolls_amount
    on_fail: warn
silver: {partition_by: [pickup_month]}
