SELECT
    dt,
    mmsi,
    count(*) AS positions,
    min(timestamp) AS first_seen,
    max(timestamp) AS last_seen,
    -- AIS sends 102.3 for a speed that is not known.
    round(avg(nullif(speed_over_ground, 102.3)), 2) AS mean_knots,
    max(nullif(speed_over_ground, 102.3)) AS top_knots
FROM positions
GROUP BY dt, mmsi
ORDER BY dt, mmsi;
