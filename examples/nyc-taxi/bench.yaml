# Seven reports in both dialects. It needs analytics.sql. Run it with: thaw bench bench.yaml

parameters:
  # Stands for "now" on both sides, so that they answer the same question while trips keep arriving.
  until:
    query: SELECT DATEADD(MINUTE, -1, MAX(INGESTED_AT)) FROM NYC_TAXI_DB.RAW.TRIPS_RAW

checks:
  - name: Q1
    description: Trips and revenue per hour and borough, last 7 days
    key: [hour, borough]
    tolerance: {revenue: {absolute: 0.005}}
    old: |
      SELECT DATE_TRUNC('HOUR', PICKUP_AT) AS HOUR, PICKUP_BOROUGH AS BOROUGH, COUNT(*) AS TRIPS, SUM(TOTAL_AMOUNT_USD) AS REVENUE
      FROM NYC_TAXI_DB.ANALYTICS.FACT_TRIPS
      WHERE PICKUP_AT >= DATEADD(DAY, -7, {until}::TIMESTAMP_NTZ) AND INGESTED_AT <= {until}::TIMESTAMP_NTZ
      GROUP BY 1, 2
    new: |
      SELECT toStartOfHour(pickup_at) AS hour, pickup_borough AS borough, count() AS trips, sum(total_amount_usd) AS revenue
      FROM analytics.fact_trips
      WHERE pickup_at >= {until:DateTime64(9)} - INTERVAL 7 DAY AND ingested_at <= {until:DateTime64(9)}
      GROUP BY hour, borough

  - name: Q2
    description: Rolling 7-day mean distance
    key: [day]
    tolerance: {rolling_miles: {relative: 1e-9}}
    old: |
      SELECT PICKUP_AT::DATE AS DAY,
             AVG(AVG(TRIP_DISTANCE_MILES)) OVER (ORDER BY PICKUP_AT::DATE ROWS BETWEEN 6 PRECEDING AND CURRENT ROW) AS ROLLING_MILES
      FROM NYC_TAXI_DB.ANALYTICS.FACT_TRIPS
      WHERE INGESTED_AT <= {until}::TIMESTAMP_NTZ
      GROUP BY PICKUP_AT::DATE
    new: |
      SELECT toDate(pickup_at) AS day,
             avg(avg(trip_distance_miles)) OVER (ORDER BY day ROWS BETWEEN 6 PRECEDING AND CURRENT ROW) AS rolling_miles
      FROM analytics.fact_trips
      WHERE ingested_at <= {until:DateTime64(9)}
      GROUP BY day

  # The trip id settles ties, which the two warehouses would otherwise settle differently.
  - name: Q3
    description: Yesterday's ten dearest trips per borough
    key: [trip_id]
    old: |
      SELECT PICKUP_BOROUGH, TRIP_ID, TOTAL_AMOUNT_USD
      FROM NYC_TAXI_DB.ANALYTICS.FACT_TRIPS
      WHERE PICKUP_AT::DATE = DATEADD(DAY, -1, {until}::TIMESTAMP_NTZ)::DATE AND INGESTED_AT <= {until}::TIMESTAMP_NTZ
      QUALIFY ROW_NUMBER() OVER (PARTITION BY PICKUP_BOROUGH ORDER BY TOTAL_AMOUNT_USD DESC NULLS LAST, TRIP_ID) <= 10
    new: |
      SELECT pickup_borough, trip_id, total_amount_usd
      FROM analytics.fact_trips
      WHERE toDate(pickup_at) = toDate({until:DateTime64(9)}) - 1 AND ingested_at <= {until:DateTime64(9)}
      ORDER BY total_amount_usd DESC, trip_id
      LIMIT 10 BY pickup_borough

  - name: Q4
    description: Trips and mean fare per driver rating
    key: [rating]
    tolerance: {mean_fare: {relative: 1e-9}}
    old: |
      SELECT driver.VALUE::FLOAT AS RATING, COUNT(*) AS TRIPS, AVG(t.FARE_AMOUNT) AS MEAN_FARE
      FROM NYC_TAXI_DB.RAW.TRIPS_RAW t, LATERAL FLATTEN(INPUT => t.TRIP_METADATA:driver) driver
      WHERE driver.KEY = 'rating' AND t.INGESTED_AT <= {until}::TIMESTAMP_NTZ
      GROUP BY 1
    new: |
      SELECT JSONExtract(trip_metadata, 'driver', 'rating', 'Nullable(Float64)') AS rating,
             count() AS trips, avg(fare_amount_usd) AS mean_fare
      FROM default.trips_raw FINAL
      WHERE rating IS NOT NULL AND ingested_at <= {until:DateTime64(9)}
      GROUP BY rating

  - name: Q5
    description: Trips and mean fare per surge band
    key: [band]
    tolerance: {mean_fare: {relative: 1e-9}}
    old: |
      SELECT CASE WHEN SURGE >= 2 THEN '2 and more' WHEN SURGE >= 1.5 THEN 'under 2' WHEN SURGE > 1 THEN 'under 1.5' ELSE '1' END AS BAND,
             COUNT(*) AS TRIPS, AVG(FARE_AMOUNT) AS MEAN_FARE
      FROM (SELECT TRIP_METADATA:app.surge_multiplier::FLOAT AS SURGE, FARE_AMOUNT, INGESTED_AT FROM NYC_TAXI_DB.RAW.TRIPS_RAW)
      WHERE SURGE IS NOT NULL AND INGESTED_AT <= {until}::TIMESTAMP_NTZ
      GROUP BY 1
    new: |
      WITH JSONExtract(trip_metadata, 'app', 'surge_multiplier', 'Nullable(Float64)') AS surge
      SELECT multiIf(surge >= 2, '2 and more', surge >= 1.5, 'under 2', surge > 1, 'under 1.5', '1') AS band,
             count() AS trips, avg(fare_amount_usd) AS mean_fare
      FROM default.trips_raw FINAL
      WHERE surge IS NOT NULL AND ingested_at <= {until:DateTime64(9)}
      GROUP BY band

  # What a MERGE into the hourly table would compute. FINAL does the merging in ClickHouse.
  - name: Q6
    description: Trips and revenue per hour and zone, last 24 hours
    key: [hour, zone_id]
    tolerance: {revenue: {absolute: 0.005}}
    old: |
      SELECT DATE_TRUNC('HOUR', PICKUP_DATETIME) AS HOUR, PU_LOCATION_ID AS ZONE_ID, COUNT(*) AS TRIPS, SUM(TOTAL_AMOUNT) AS REVENUE
      FROM NYC_TAXI_DB.RAW.TRIPS_RAW
      WHERE PICKUP_DATETIME >= DATEADD(HOUR, -24, {until}::TIMESTAMP_NTZ) AND INGESTED_AT <= {until}::TIMESTAMP_NTZ
      GROUP BY 1, 2
    new: |
      SELECT toStartOfHour(pickup_at) AS hour, pickup_location_id AS zone_id, count() AS trips, sum(total_amount_usd) AS revenue
      FROM default.trips_raw FINAL
      WHERE pickup_at >= {until:DateTime64(9)} - INTERVAL 24 HOUR AND ingested_at <= {until:DateTime64(9)}
      GROUP BY hour, zone_id

  - name: Q7
    description: The latest ingest, and trips in the last 5 minutes
    old: |
      SELECT MAX(INGESTED_AT) AS LATEST, COUNT_IF(INGESTED_AT > DATEADD(MINUTE, -5, {until}::TIMESTAMP_NTZ)) AS RECENT_TRIPS
      FROM NYC_TAXI_DB.RAW.TRIPS_RAW
      WHERE INGESTED_AT <= {until}::TIMESTAMP_NTZ
    new: |
      SELECT max(ingested_at) AS latest, countIf(ingested_at > {until:DateTime64(9)} - INTERVAL 5 MINUTE) AS recent_trips
      FROM default.trips_raw FINAL
      WHERE ingested_at <= {until:DateTime64(9)}
