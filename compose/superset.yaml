# Superset with the taxi dashboards: `docker compose --profile superset up --build`, then http://127.0.0.1:8088 as admin.
services:
  superset:
    profiles: [superset]
    build:
      dockerfile_inline: |
        FROM apache/superset:4.1.2
        USER root
        RUN pip install --no-cache-dir clickhouse-connect==0.8.15
        USER superset
    restart: unless-stopped
    ports: ["127.0.0.1:8088:8088"]
    volumes: ["superset:/app/superset_home"]
    environment:
      SUPERSET_PASSWORD: ${SUPERSET_PASSWORD:-thaw}
    command:
      - sh
      - -ec
      - |
        key=/app/superset_home/secret-key
        [ -s $$key ] || (umask 077; head -c 42 /dev/urandom | base64 >$$key)
        export SUPERSET_SECRET_KEY=$$(cat $$key)
        superset db upgrade
        superset fab create-admin --username admin --firstname Admin --lastname Admin --email admin@localhost --password "$$SUPERSET_PASSWORD"
        superset init
        exec /usr/bin/run-server.sh
    healthcheck:
      test: [CMD, curl, --fail, --silent, "http://localhost:8088/health"]
      interval: 5s
      start_period: 180s

  # Installs the analytics layer, and imports the dashboards.
  dashboards:
    profiles: [superset]
    build: {context: .., dockerfile: compose/Dockerfile}
    volumes: ["../examples/nyc-taxi:/config:ro"]
    environment:
      CLICKHOUSE_URL: http://clickhouse:8123
      CLICKHOUSE_USER: thaw
      CLICKHOUSE_PASSWORD: ${CLICKHOUSE_PASSWORD:-thaw}
      SUPERSET_URL: http://superset:8088
      SUPERSET_PASSWORD: ${SUPERSET_PASSWORD:-thaw}
    entrypoint: [sh, -ec]
    command:
      - |
        thaw sql clickhouse --file analytics.sql
        thaw superset dashboards.yaml
    depends_on:
      init: {condition: service_completed_successfully}
      superset: {condition: service_healthy}

volumes:
  superset:
