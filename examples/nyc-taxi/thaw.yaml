name: taxi

# Seconds, so that a whole migration fits in a demo. For real data, keep the defaults.
# With `suites: [compare.yaml]` in the gate, a cutover also needs the reports to agree.
gate: {maxLag: 30s, stableFor: 2s, quietFor: 5s}
interval: 1s

tables:
  - source: NYC_TAXI_DB.RAW.TRIPS_RAW
    target: default.trips_raw
    key: [TRIP_ID]
    time: PICKUP_DATETIME
    orderBy: [PICKUP_DATETIME]
    columns:
      VENDOR_ID: {type: Nullable(Int32)}
      PICKUP_DATETIME: {name: pickup_at}
      DROPOFF_DATETIME: {name: dropoff_at}
      PASSENGER_COUNT: {type: Nullable(Int32)}
      TRIP_DISTANCE: {name: trip_distance_miles}
      RATECODE_ID: {name: rate_code_id, type: Nullable(Int32)}
      PU_LOCATION_ID: {name: pickup_location_id, type: Nullable(Int32)}
      DO_LOCATION_ID: {name: dropoff_location_id, type: Nullable(Int32)}
      PAYMENT_TYPE: {name: payment_type_id, type: Nullable(Int32)}
      FARE_AMOUNT: {name: fare_amount_usd}
      EXTRA: {name: extra_amount_usd}
      MTA_TAX: {name: mta_tax_usd}
      TIP_AMOUNT: {name: tip_amount_usd}
      TOLLS_AMOUNT: {name: tolls_amount_usd}
      TOTAL_AMOUNT: {name: total_amount_usd}

  - source: NYC_TAXI_DB.ANALYTICS.DIM_TAXI_ZONES
    target: analytics.dim_taxi_zones
    key: [LOCATION_ID]
    writers: snowflake

  - source: NYC_TAXI_DB.ANALYTICS.DIM_PAYMENT_TYPE
    target: analytics.dim_payment_type
    key: [PAYMENT_TYPE_ID]
    writers: snowflake

  - source: NYC_TAXI_DB.ANALYTICS.DIM_VENDOR
    target: analytics.dim_vendor
    key: [VENDOR_ID]
    writers: snowflake

  - source: NYC_TAXI_DB.ANALYTICS.DIM_DATE
    target: analytics.dim_date
    key: [DATE_DAY]
    writers: snowflake
