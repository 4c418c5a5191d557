# For `promtool test rules`: which alerts fire on which series.
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a healthy migration is quiet, with one stale monitor of two and with writers that have not moved
    interval: 1m
    input_series:
      - {series: 'thaw_status_stale{migration="m",instance="a"}', values: 0x10}
      - {series: 'thaw_status_stale{migration="m",instance="b"}', values: 1x10}
      - {series: 'thaw_role_running{migration="m",table="t",role="bridge"}', values: 1x10}
      - {series: 'thaw_role_waiting{migration="m",table="t",role="bridge"}', values: 0x7 1x2}
      - {series: 'thaw_different_minutes{migration="m",table="t"}', values: 0x10}
      - {series: 'thaw_dead_letters{migration="m",table="t"}', values: 0x10}
      - {series: 'thaw_held_changes{migration="m",table="t"}', values: 0x10}
      - {series: 'thaw_table_unreadable{migration="m",table="t"}', values: 0x10}
      - {series: 'thaw_table_state{migration="m",table="t",state="waiting"}', values: 1x10}
      - {series: 'thaw_table_state{migration="m",table="t",state="troubled"}', values: 0x10}
      - {series: 'thaw_parity_lag_seconds{migration="m",table="t"}', values: 3000x10}
      - {series: 'thaw_gate_condition_met{migration="m",table="t",condition="lag"}', values: 1x10}
      - {series: 'thaw_gate_max_lag_seconds{migration="m"}', values: 60x10}
      - {series: 'thaw_foreign_writes_total{migration="m",table="t"}', values: 0+5x10}
      - {series: 'thaw_phase{migration="m",table="t",phase="backfill"}', values: 1x10}
      - {series: 'thaw_phase{migration="m",table="t",phase="cut_over"}', values: 0x10}
      - {series: 'thaw_gate_condition_met{migration="m",table="t",condition="fresh"}', values: 0x10}
    promql_expr_test:
      - expr: ALERTS{alertstate="firing"}
        eval_time: 10m
        exp_samples: []

  - name: each fault has its alert
    interval: 1m
    input_series:
      - {series: 'thaw_status_stale{migration="m"}', values: 1x10}
      - {series: 'thaw_role_running{migration="m",table="t",role="bridge"}', values: 0x10}
      - {series: 'thaw_role_waiting{migration="m",table="t",role="forwarder"}', values: 1x10}
      - {series: 'thaw_different_minutes{migration="m",table="t",instance="a"}', values: 1x10}
      - {series: 'thaw_different_minutes{migration="m",table="t",instance="b"}', values: 1x10}
      - {series: 'thaw_dead_letters{migration="m",table="t"}', values: 3x10}
      - {series: 'thaw_held_changes{migration="m",table="t"}', values: 900x10}
      - {series: 'thaw_table_unreadable{migration="m",table="u"}', values: 1x10}
      - {series: 'thaw_table_state{migration="m",table="t",state="unknown"}', values: 1x10}
      - {series: 'thaw_parity_lag_seconds{migration="m",table="t"}', values: 60+60x10}
      - {series: 'thaw_gate_condition_met{migration="m",table="t",condition="lag"}', values: 0x10}
      - {series: 'thaw_gate_max_lag_seconds{migration="m"}', values: 60x10}
      - {series: 'thaw_foreign_writes_total{migration="m",table="t"}', values: 7x8 8x1}
      - {series: 'thaw_phase{migration="m",table="t",phase="cut_over"}', values: 1x10}
      - {series: 'thaw_gate_condition_met{migration="m",table="t",condition="fresh"}', values: 0x10}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="ThawStatusStale"}', value: 1}
          - {labels: '{alertname="ThawRoleDown"}', value: 1}
          - {labels: '{alertname="ThawRoleWaiting"}', value: 1}
          - {labels: '{alertname="ThawWarehousesDiffer"}', value: 1}
          - {labels: '{alertname="ThawParityLagHigh"}', value: 1}
          - {labels: '{alertname="ThawEvidenceOld"}', value: 1}
          - {labels: '{alertname="ThawDeadLetters"}', value: 1}
          - {labels: '{alertname="ThawHeldChanges"}', value: 1}
          - {labels: '{alertname="ThawTableUnreadable"}', value: 1}
          - {labels: '{alertname="ThawTableNeedsAttention"}', value: 1}
          - {labels: '{alertname="ThawForeignWriteAfterCutover"}', value: 1}

  - name: silence is an alert too
    interval: 1m
    input_series:
      - {series: 'thaw_status_stale{migration="m"}', values: 0x3 stale}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="ThawNoMonitor"}', value: 1}
