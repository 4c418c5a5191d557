name: upgrade

# The check is about formats and not speed, so a busy machine may lag.
gate: {maxLag: 10m, stableFor: 1s, quietFor: 2s}
interval: 5s
settle: 200ms
partitions: 2
backfillRate: ${BACKFILL_RATE}
http: {port: 0}

# Each is named for the state that it is in at the upgrade, but for the one that is sorted and cut over.
tables:
  - {source: SHOP.PUBLIC.BACKFILLING, target: default.backfilling, key: [ID], time: PLACED}
  - {source: SHOP.PUBLIC.DUAL_WRITTEN, target: default.dual, key: [ID], time: PLACED}
  - {source: SHOP.PUBLIC.MIRRORED, target: default.mirrored, key: [ID], writers: snowflake}
  - {source: SHOP.PUBLIC.SORTED, target: default.sorted, key: [ID], time: PLACED, orderBy: [ACCOUNT]}
