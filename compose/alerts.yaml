# Every monitor reports on every table, so the rules merge the instances.
groups:
  - name: thaw
    rules:
      - alert: ThawNoMonitor
        expr: absent(thaw_status_stale)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: No parity monitor is being scraped, so the other alerts cannot fire.
          next: Start `thaw run parity-monitor`, and check the scrape target and its token.

      - alert: ThawStatusStale
        expr: min by (migration) (thaw_status_stale) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No monitor of {{ $labels.migration }} can read Kafka."
          next: Run `thaw check`.

      - alert: ThawRoleDown
        expr: max by (migration, table, role) (thaw_role_running) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.role }} is not running for {{ $labels.table }}."
          next: "Start `thaw run {{ $labels.role }}`."

      - alert: ThawRoleWaiting
        expr: max by (migration, table, role) (thaw_role_waiting) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.role }} keeps failing on {{ $labels.table }}."
          next: Run `thaw status` for the cause.

      - alert: ThawWarehousesDiffer
        expr: max by (migration, table) (thaw_different_minutes) > 0
        labels: {severity: critical}
        annotations:
          summary: "The warehouses differ on {{ $labels.table }}."
          next: Run `thaw verify`, then `thaw repair`.

      - alert: ThawParityLagHigh
        expr: |
          max by (migration, table) (thaw_parity_lag_seconds)
            and on (migration, table) max by (migration, table) (thaw_gate_condition_met{condition="lag"}) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Writes to {{ $labels.table }} wait longer than maxLag for proof."
          next: Run `thaw status` to see which role is behind.

      - alert: ThawEvidenceOld
        expr: |
          max by (migration, table) (thaw_gate_condition_met{condition="fresh"}) == 0
            and on (migration, table) thaw_phase{phase=~"dual_write|cut_over"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} has not been compared for longer than maxLag."
          next: Run `thaw status` to see which role is behind.

      - alert: ThawDeadLetters
        expr: max by (migration, table) (thaw_dead_letters) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} has unresolved dead letters."
          next: Run `thaw dead-letters list`.

      - alert: ThawHeldChanges
        expr: max by (migration, table) (thaw_held_changes) > 0
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.table }} was changed in Snowflake after the cutover, and ClickHouse does not have the changes."
          next: Run `thaw dead-letters list`, then `retry` to apply them or `dismiss` to drop them.

      - alert: ThawTableUnreadable
        expr: min by (migration, table) (thaw_table_unreadable) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The progress of {{ $labels.table }} cannot be read, so its other alerts cannot fire."
          next: Run `thaw status` for the cause.

      # This covers what has no alert of its own, such as an unprotected view or a target that is not watched.
      - alert: ThawTableNeedsAttention
        expr: max by (migration, table) (thaw_table_state{state=~"troubled|unknown"}) == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.table }} has had trouble for ten minutes."
          next: Run `thaw status` for the cause and the next step.

      # Before the cutover such writes are expected, and only keep the gate closed.
      - alert: ThawForeignWriteAfterCutover
        expr: |
          max by (migration, table) (increase(thaw_foreign_writes_total[10m])) > 0
            and on (migration, table) min_over_time(thaw_phase{phase="cut_over"}[10m]) == 1
        labels: {severity: critical}
        annotations:
          summary: "Someone still writes straight to Snowflake, though {{ $labels.table }} is cut over."
          next: Move that writer to Kafka. `thaw dead-letters list` shows the keys.
