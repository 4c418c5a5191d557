apiVersion: 1
providers:
  - {name: Thaw, type: file, options: {path: /etc/grafana/dashboards}}
