-- wide.yaml's job on JSON Lines in DuckDB: no sniffing, types read directly, bad values made null.
COPY (
  SELECT *
  FROM read_json('@IN@', format = 'newline_delimited', auto_detect = false, ignore_errors = true,
    timestampformat = '%d/%m/%Y %H:%M:%S', columns = {
      timestamp: 'TIMESTAMP', type_of_mobile: 'VARCHAR', mmsi: 'BIGINT', latitude: 'DOUBLE', longitude: 'DOUBLE',
      navigational_status: 'VARCHAR', rot: 'DOUBLE', sog: 'DOUBLE', cog: 'DOUBLE', heading: 'INTEGER', imo: 'VARCHAR',
      callsign: 'VARCHAR', name: 'VARCHAR', ship_type: 'VARCHAR', cargo_type: 'VARCHAR', width: 'INTEGER',
      length: 'INTEGER', type_of_position_fixing_device: 'VARCHAR', draught: 'DOUBLE', destination: 'VARCHAR',
      eta: 'TIMESTAMP', data_source_type: 'VARCHAR', a: 'INTEGER', b: 'INTEGER', c: 'INTEGER', d: 'INTEGER'})
  WHERE timestamp IS NOT NULL AND mmsi BETWEEN 200000000 AND 799999999
    AND latitude BETWEEN -90 AND 90 AND longitude BETWEEN -180 AND 180
) TO '@OUT@' (FORMAT parquet, COMPRESSION snappy, ROW_GROUP_SIZE 100000);
