global:
  scrape_interval: 15s
rule_files: [alerts.yml]
scrape_configs:
  # One target for each `serve`. A target adds up its own processes; sum() adds up the hosts.
  - job_name: sumur
    authorization:
      credentials_file: /run/secrets/metrics_token
    static_configs:
      - targets: ["web:8080"]
