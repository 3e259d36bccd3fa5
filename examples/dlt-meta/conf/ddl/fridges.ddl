fridge STRING, celsius DOUBLE, door_open BOOLEAN, timestamp BIGINT
