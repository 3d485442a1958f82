# Sumur on MySQL and Redis, with metrics and logs. Copy .env.example here to .env, fill it in, and run
# `docker compose up --detach --build`. Ports open on loopback only: put nginx.conf in front.
name: sumur

x-sumur: &sumur
  build: {context: .., dockerfile: deploy/Dockerfile}
  init: true
  restart: unless-stopped
  env_file: .env
  environment: # these outrank env_file, so each takes what .env gives
    DATABASE_URL: ${DATABASE_URL:-mysql://sumur:${MYSQL_PASSWORD:?}@mysql:3306/sumur}
    REDIS_URL: ${REDIS_URL:-redis://redis:6379/0}
    SECRET_KEY: ${SECRET_KEY:?}
    GRAFANA_LOKI_URL: ${GRAFANA_LOKI_URL-http://loki:3100} # set it empty to ship no logs
    ALLOWED_HOSTS: web,${ALLOWED_HOSTS:-} # Prometheus calls it web
    TRUSTED_PROXIES: ${TRUSTED_PROXIES:-172.16.0.0/12,192.168.0.0/16} # the host's nginx arrives from Docker's gateway
  volumes: [data:/data]
  depends_on:
    mysql: {condition: service_healthy}
    redis: {condition: service_healthy}

services:
  web:
    <<: *sumur
    command: [serve, --host=0.0.0.0, --port=8080, --workers=2]
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8080/readyz')"]
      start_period: 2m
  worker:
    <<: *sumur
    command: [worker]
    stop_grace_period: 1m
  beat:
    <<: *sumur
    command: [beat]

  mysql:
    image: mysql:8.4
    command: [--log-bin-trust-function-creators=1] # or only root may make the triggers that rollups need
    restart: unless-stopped
    environment:
      MYSQL_DATABASE: sumur
      MYSQL_USER: sumur
      MYSQL_PASSWORD: ${MYSQL_PASSWORD:?}
      MYSQL_RANDOM_ROOT_PASSWORD: "yes"
    volumes: [mysql:/var/lib/mysql]
    healthcheck:
      test: [CMD, mysqladmin, ping, --host=127.0.0.1] # by TCP, which is closed while the image sets itself up
      interval: 5s
      start_period: 2m
  redis:
    image: redis:7.4
    restart: unless-stopped
    command: [redis-server, --save, ""] # nothing in it needs to last
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  prometheus:
    image: prom/prometheus:v3.5.0
    restart: unless-stopped
    secrets: [metrics_token]
    volumes: [./prometheus:/etc/prometheus:ro, prometheus:/prometheus]
  loki:
    image: grafana/loki:3.5.0
    restart: unless-stopped
    command: [-config.file=/etc/loki/local-config.yaml, -reporting.enabled=false] # no usage reports
    volumes: [loki:/loki]
  grafana:
    image: grafana/grafana:12.1.0
    restart: unless-stopped
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?}
      # Each of these would contact an outside host.
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
      GF_SNAPSHOTS_EXTERNAL_ENABLED: "false"
      GF_PLUGINS_PLUGIN_ADMIN_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana

secrets:
  metrics_token: {environment: METRICS_TOKEN}

volumes: {data: {}, mysql: {}, prometheus: {}, loki: {}, grafana: {}}
