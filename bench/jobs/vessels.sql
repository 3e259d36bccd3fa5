SELECT dt, mmsi, count(*) AS positions, max(speed_over_ground) AS top_speed FROM ais GROUP BY dt, mmsi
