-- Data tests of the analytics layer. Each prints its name and 0. The first that fails stops the run with exit code 1:
--   thaw sql clickhouse --file analytics-tests.sql
-- Where two tables are compared, the last minute is left out, since trips are still landing.

SELECT 'fact_trips has trips, each once', throwIf(count() = 0 OR count() != uniqExact(trip_id), 'no trips, or a trip twice')
FROM analytics.fact_trips;

SELECT 'fact_trips has the trips of trips_raw', throwIf(sum(trips) != 0 OR sum(cents) != 0, 'other counts or totals')
FROM (
    SELECT 1 AS trips, round(total_amount_usd * 100) AS cents, ingested_at FROM default.trips_raw FINAL
    UNION ALL
    SELECT -1, -round(total_amount_usd * 100), ingested_at FROM analytics.fact_trips
)
WHERE ifNull(ingested_at < now() - INTERVAL 1 MINUTE, true);

SELECT 'every zone, vendor and payment type of a trip is known', throwIf(count() > 0, 'an id that its dimension lacks')
FROM analytics.fact_trips
WHERE (pickup_location_id IS NOT NULL AND pickup_zone IS NULL)
   OR (dropoff_location_id IS NOT NULL AND dropoff_zone IS NULL)
   OR (vendor_id IS NOT NULL AND vendor_name IS NULL)
   OR (payment_type_id IS NOT NULL AND payment_type IS NULL);

SELECT 'every pickup day is in dim_date', throwIf(count() > 0, 'a day that dim_date lacks')
FROM analytics.fact_trips
WHERE toDate32(pickup_at) NOT IN (SELECT date_day FROM analytics.dim_date FINAL);

SELECT 'ratings are from 1 to 5, and no surge is under 1', throwIf(count() > 0, 'a rating or surge out of range')
FROM analytics.fact_trips
WHERE driver_rating NOT BETWEEN 1 AND 5 OR surge_multiplier < 1;

SELECT 'taxi_zones_dict knows all 265 zones',
       throwIf(countIf(dictGet('analytics.taxi_zones_dict', 'zone', toUInt64(location_id)) = zone) != 265, 'other zones')
FROM analytics.dim_taxi_zones FINAL;

-- A trip is written up to two hours after its pickup, so later hours are still filling.
SELECT 'agg_hourly_zone_trips adds up to fact_trips', throwIf(count() > 0, 'an hour and zone with another count')
FROM (
    SELECT hour_bucket, zone_id
    FROM (
        SELECT hour_bucket, zone_id, toInt64(trips) AS trips FROM analytics.agg_hourly_zone_trips
        UNION ALL
        SELECT toStartOfHour(pickup_at), pickup_location_id, -1 FROM analytics.fact_trips
    )
    WHERE hour_bucket < now() - INTERVAL 4 HOUR
    GROUP BY hour_bucket, zone_id
    HAVING sum(trips) != 0
);
