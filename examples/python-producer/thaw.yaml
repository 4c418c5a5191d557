name: shop

# Seconds, so that a whole migration fits in a trial. For real data, keep the defaults.
gate: {stableFor: 2s, quietFor: 2s}
interval: 1s

tables:
  - source: SHOP.PUBLIC.ORDERS
    target: default.orders
    key: [BRANCH, ID]
    time: DUE
    orderBy: [DUE]
