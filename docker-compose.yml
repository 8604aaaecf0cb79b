# Gaffer on a Temporal cluster backed by PostgreSQL.
#
#   GAFFER_REPO=https://github.com/OWNER/NAME docker compose up --build
#
# This Temporal has no authentication: whoever reaches it can run code in the worker, for the repository that
# GAFFER_REPO opens. That is why its ports are on loopback.
name: gaffer

x-admin-tools: &admin-tools
  image: temporalio/admin-tools:1.30.1
  volumes:
    - ./deploy:/deploy:ro
  restart: on-failure:5

x-health: &health
  interval: 5s
  timeout: 5s
  retries: 12
  start_period: 60s

services:
  postgres:
    image: postgres:16.10
    environment:
      POSTGRES_USER: temporal
      POSTGRES_PASSWORD: &password ${POSTGRES_PASSWORD:-temporal}
    networks: [database]
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *health
      # Over TCP, because the image's first-run set-up answers on the socket and then restarts.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=temporal]
    restart: unless-stopped

  schema:
    <<: *admin-tools
    entrypoint: [sh, /deploy/schema.sh]
    environment:
      SQL_PASSWORD: *password
    networks: [database]
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: temporalio/server:1.30.1
    environment:
      DB: postgres12
      DB_PORT: "5432"
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: temporal
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      DYNAMIC_CONFIG_FILE_PATH: /deploy/dynamic-config.yaml
    networks: [default, database]
    ports:
      - 127.0.0.1:7233:7233
    volumes:
      - ./deploy:/deploy:ro
    healthcheck:
      <<: *health
      test: [CMD, nc, -z, 127.0.0.1, "7233"]
    depends_on:
      schema: { condition: service_completed_successfully }
    restart: unless-stopped

  namespace:
    <<: *admin-tools
    entrypoint: [sh, /deploy/namespace.sh]
    environment: &client
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NAMESPACE: default
    depends_on:
      temporal: { condition: service_healthy }

  ui:
    image: temporalio/ui:2.34.0
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_NOTIFY_ON_NEW_VERSION: "false"
    ports:
      - 127.0.0.1:8233:8080
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8080/"]
    depends_on:
      temporal: { condition: service_healthy }
    restart: unless-stopped

  worker:
    build: .
    command: worker --coders=${GAFFER_CODERS:-4} ${GAFFER_REPO:+--repo=$GAFFER_REPO}
    environment:
      <<: *client
      # A run stays with its host, so the name must outlast the container.
      GAFFER_HOST: compose
      # Passed on from your shell, where set.
      ANTHROPIC_API_KEY:
      OPENAI_API_KEY:
      GH_TOKEN:
    volumes:
      - worker:/home/node
    stop_grace_period: 30s
    depends_on:
      namespace: { condition: service_completed_successfully }
    restart: unless-stopped

networks:
  # Agents run in the worker, which is not on this network.
  database:
    internal: true

volumes:
  postgres:
  worker:
