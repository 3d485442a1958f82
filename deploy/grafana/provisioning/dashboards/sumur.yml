apiVersion: 1
providers:
  - {name: Sumur, type: file, options: {path: /etc/grafana/dashboards}}
