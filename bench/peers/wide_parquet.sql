-- wide.yaml's job on all-text Parquet in DuckDB, with bad values made null.
COPY (
  FROM (
    SELECT * REPLACE (
      try_strptime(timestamp, '%d/%m/%Y %H:%M:%S') AS timestamp, try_strptime(eta, '%d/%m/%Y %H:%M:%S') AS eta,
      try_cast(mmsi AS BIGINT) AS mmsi, try_cast(latitude AS DOUBLE) AS latitude, try_cast(longitude AS DOUBLE) AS longitude,
      try_cast(rot AS DOUBLE) AS rot, try_cast(sog AS DOUBLE) AS sog, try_cast(cog AS DOUBLE) AS cog,
      try_cast(draught AS DOUBLE) AS draught, try_cast(heading AS INTEGER) AS heading, try_cast(width AS INTEGER) AS width,
      try_cast(length AS INTEGER) AS length, try_cast(a AS INTEGER) AS a, try_cast(b AS INTEGER) AS b,
      try_cast(c AS INTEGER) AS c, try_cast(d AS INTEGER) AS d)
    FROM read_parquet('@IN@'))
  WHERE timestamp IS NOT NULL AND mmsi BETWEEN 200000000 AND 799999999
    AND latitude BETWEEN -90 AND 90 AND longitude BETWEEN -180 AND 180
) TO '@OUT@' (FORMAT parquet, COMPRESSION snappy, ROW_GROUP_SIZE 100000);
