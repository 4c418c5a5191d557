# The taxi dashboards, on the analytics layer of either warehouse. Times are in UTC.
# Import them with: thaw superset dashboards.yaml

dashboards:
  - name: Operations
    charts:
      - name: Trips today
        type: number
        old: |
          SELECT COUNT(*) AS TRIPS
          FROM NYC_TAXI_DB.ANALYTICS.FACT_TRIPS WHERE PICKUP_AT >= SYSDATE()::DATE
        new: |
          SELECT count() AS trips
          FROM analytics.fact_trips WHERE pickup_at >= toStartOfDay(now('UTC'))
      - name: Revenue today
        type: number
        old: |
          SELECT ROUND(SUM(TOTAL_AMOUNT_USD), 2) AS REVENUE
          FROM NYC_TAXI_DB.ANALYTICS.FACT_TRIPS WHERE PICKUP_AT >= SYSDATE()::DATE
        new: |
          SELECT round(sum(total_amount_usd), 2) AS revenue
          FROM analytics.fact_trips WHERE pickup_at >= toStartOfDay(now('UTC'))
      - name: Trips per hour, last 24 hours
        type: bar
        old: |
          SELECT DATE_TRUNC('hour', PICKUP_AT) AS HOUR, COUNT(*) AS TRIPS
          FROM NYC_TAXI_DB.ANALYTICS.FACT_TRIPS WHERE PICKUP_AT >= DATEADD(HOUR, -24, SYSDATE())
          GROUP BY 1
        new: |
          SELECT date_trunc('hour', pickup_at) AS hour, count() AS trips
          FROM analytics.fact_trips WHERE pickup_at >= now() - INTERVAL 24 HOUR
          GROUP BY 1
      - name: Top ten zones, last 24 hours
        type: table
        old: |
          SELECT PICKUP_ZONE, PICKUP_BOROUGH, COUNT(*) AS TRIPS
          FROM NYC_TAXI_DB.ANALYTICS.FACT_TRIPS WHERE PICKUP_AT >= DATEADD(HOUR, -24, SYSDATE())
          GROUP BY 1, 2 ORDER BY TRIPS DESC, PICKUP_ZONE LIMIT 10
        new: |
          SELECT pickup_zone, pickup_borough, count() AS trips
          FROM analytics.fact_trips WHERE pickup_at >= now() - INTERVAL 24 HOUR
          GROUP BY 1, 2 ORDER BY trips DESC, pickup_zone LIMIT 10

  - name: Executive weekly
    charts:
      - name: Daily revenue
        type: bar
        old: |
          SELECT DATE_TRUNC('day', PICKUP_AT) AS DAY, ROUND(SUM(TOTAL_AMOUNT_USD), 2) AS REVENUE
          FROM NYC_TAXI_DB.ANALYTICS.FACT_TRIPS WHERE PICKUP_AT >= DATEADD(DAY, -6, SYSDATE()::DATE)
          GROUP BY 1
        new: |
          SELECT date_trunc('day', pickup_at) AS day, round(sum(total_amount_usd), 2) AS revenue
          FROM analytics.fact_trips WHERE pickup_at >= toStartOfDay(now('UTC')) - INTERVAL 6 DAY
          GROUP BY 1
      - name: Top zones by revenue
        type: bar
        old: |
          SELECT PICKUP_ZONE, ROUND(SUM(TOTAL_AMOUNT_USD), 2) AS REVENUE
          FROM NYC_TAXI_DB.ANALYTICS.FACT_TRIPS WHERE PICKUP_AT >= DATEADD(DAY, -6, SYSDATE()::DATE)
          GROUP BY 1 ORDER BY REVENUE DESC NULLS LAST, PICKUP_ZONE LIMIT 10
        new: |
          SELECT pickup_zone, round(sum(total_amount_usd), 2) AS revenue
          FROM analytics.fact_trips WHERE pickup_at >= toStartOfDay(now('UTC')) - INTERVAL 6 DAY
          GROUP BY 1 ORDER BY revenue DESC NULLS LAST, pickup_zone LIMIT 10
      - name: Payment mix
        type: pie
        old: |
          SELECT PAYMENT_TYPE, COUNT(*) AS TRIPS
          FROM NYC_TAXI_DB.ANALYTICS.FACT_TRIPS WHERE PICKUP_AT >= DATEADD(DAY, -6, SYSDATE()::DATE)
          GROUP BY 1
        new: |
          SELECT payment_type, count() AS trips
          FROM analytics.fact_trips WHERE pickup_at >= toStartOfDay(now('UTC')) - INTERVAL 6 DAY
          GROUP BY 1
      - name: Mean fare per vendor
        type: bar
        old: |
          SELECT VENDOR_NAME, AVG(FARE_AMOUNT_USD) AS MEAN_FARE
          FROM NYC_TAXI_DB.ANALYTICS.FACT_TRIPS WHERE PICKUP_AT >= DATEADD(DAY, -6, SYSDATE()::DATE)
          GROUP BY 1
        new: |
          SELECT vendor_name, avg(fare_amount_usd) AS mean_fare
          FROM analytics.fact_trips WHERE pickup_at >= toStartOfDay(now('UTC')) - INTERVAL 6 DAY
          GROUP BY 1

  # Over the last 30 days. A trip has no driver id, so the leaderboard is of vehicle types and ratings.
  - name: Driver quality
    charts:
      - name: Rating distribution
        type: bar
        old: |
          SELECT DRIVER_RATING, COUNT(*) AS TRIPS
          FROM NYC_TAXI_DB.ANALYTICS.FACT_TRIPS WHERE PICKUP_AT >= DATEADD(DAY, -30, SYSDATE()) AND DRIVER_RATING IS NOT NULL
          GROUP BY 1
        new: |
          SELECT driver_rating, count() AS trips
          FROM analytics.fact_trips WHERE pickup_at >= now() - INTERVAL 30 DAY AND driver_rating IS NOT NULL
          GROUP BY 1
      - name: Daily revenue of drivers rated 4.5 or more
        type: line
        old: |
          SELECT DATE_TRUNC('day', PICKUP_AT) AS DAY, ROUND(SUM(TOTAL_AMOUNT_USD), 2) AS REVENUE
          FROM NYC_TAXI_DB.ANALYTICS.FACT_TRIPS WHERE PICKUP_AT >= DATEADD(DAY, -30, SYSDATE()) AND DRIVER_RATING >= 4.5
          GROUP BY 1
        new: |
          SELECT date_trunc('day', pickup_at) AS day, round(sum(total_amount_usd), 2) AS revenue
          FROM analytics.fact_trips WHERE pickup_at >= now() - INTERVAL 30 DAY AND driver_rating >= 4.5
          GROUP BY 1
      - name: Mean fare by rating
        type: bar
        old: |
          SELECT DRIVER_RATING, AVG(FARE_AMOUNT_USD) AS MEAN_FARE
          FROM NYC_TAXI_DB.ANALYTICS.FACT_TRIPS WHERE PICKUP_AT >= DATEADD(DAY, -30, SYSDATE()) AND DRIVER_RATING IS NOT NULL
          GROUP BY 1
        new: |
          SELECT driver_rating, avg(fare_amount_usd) AS mean_fare
          FROM analytics.fact_trips WHERE pickup_at >= now() - INTERVAL 30 DAY AND driver_rating IS NOT NULL
          GROUP BY 1
      - name: Leaderboard
        type: table
        old: |
          SELECT VEHICLE_TYPE, DRIVER_RATING, COUNT(*) AS TRIPS, ROUND(SUM(TOTAL_AMOUNT_USD), 2) AS REVENUE
          FROM NYC_TAXI_DB.ANALYTICS.FACT_TRIPS WHERE PICKUP_AT >= DATEADD(DAY, -30, SYSDATE()) AND DRIVER_RATING IS NOT NULL
          GROUP BY 1, 2 ORDER BY REVENUE DESC NULLS LAST, 1, 2 LIMIT 10
        new: |
          SELECT vehicle_type, driver_rating, count() AS trips, round(sum(total_amount_usd), 2) AS revenue
          FROM analytics.fact_trips WHERE pickup_at >= now() - INTERVAL 30 DAY AND driver_rating IS NOT NULL
          GROUP BY 1, 2 ORDER BY revenue DESC NULLS LAST, 1, 2 LIMIT 10

  - name: Capabilities
    charts:
      - name: Recent trips, from a refreshing view
        type: table
        new: |
          SELECT toDateTime(ingested_at) AS written_at, pickup_zone, dropoff_zone, total_amount_usd
          FROM analytics.mv_live_trip_feed ORDER BY ingested_at DESC LIMIT 10
      - name: Fare percentiles per borough
        type: table
        new: |
          SELECT pickup_borough,
                 round(quantile(0.5)(fare_amount_usd), 2) AS p50,
                 round(quantile(0.9)(fare_amount_usd), 2) AS p90,
                 round(quantile(0.99)(fare_amount_usd), 2) AS p99
          FROM analytics.fact_trips GROUP BY 1 ORDER BY 1
      - name: Distinct routes per year, approximate against exact
        type: bar
        new: |
          SELECT toYear(pickup_at) AS year,
                 uniqHLL12(pickup_location_id, dropoff_location_id) AS approximate,
                 uniqExact(pickup_location_id, dropoff_location_id) AS exact
          FROM default.trips_raw FINAL GROUP BY 1
      - name: Mean fare per year, a tenth of the trips against all
        type: bar
        new: |
          SELECT toYear(pickup_at) AS year,
                 avgIf(fare_amount_usd, cityHash64(trip_id) % 10 = 0) AS sampled,
                 avg(fare_amount_usd) AS all_trips
          FROM default.trips_raw FINAL GROUP BY 1
      - name: Trips per borough, by dictionary lookup
        type: pie
        new: |
          SELECT dictGet('analytics.taxi_zones_dict', 'borough', toUInt64(ifNull(zone_id, 0))) AS borough, sum(trips) AS trips
          FROM analytics.agg_hourly_zone_trips GROUP BY 1
      - name: Weekly revenue, with its four-week mean
        type: line
        new: |
          SELECT toMonday(hour_bucket) AS week, sum(revenue) AS weekly,
                 avg(weekly) OVER (ORDER BY week ROWS BETWEEN 3 PRECEDING AND CURRENT ROW) AS four_weeks
          FROM analytics.agg_hourly_zone_trips WHERE hour_bucket < toMonday(now('UTC')) GROUP BY 1
