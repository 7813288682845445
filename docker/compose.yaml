# Needs two passwords in docker/.env; see docs/containers.md.
name: takesmith

x-health: &health
  interval: 30s
  timeout: 15s
  start_period: 2m
  start_interval: 2s

x-takesmith: &takesmith
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  environment: &variables
    TAKESMITH_DB: postgresql://takesmith@postgres/takesmith
    PGPASSWORD: &postgres-password ${POSTGRES_PASSWORD:?set it in docker/.env}
    TAKESMITH_BROKER: redis://:${REDIS_PASSWORD:?set it in docker/.env}@redis:6379/0
    HF_TOKEN: # passed on if set, for gated models
  volumes: ["models:/data"]
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256m # parallel queries outgrow Docker's 64 MB
    environment:
      POSTGRES_USER: takesmith
      POSTGRES_PASSWORD: *postgres-password
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      # Over TCP, because the server that runs during the first set-up has only a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, takesmith]

  redis:
    image: redis:7
    restart: unless-stopped
    # Eviction could delete a queue's binding. Nothing is saved, since SQL holds the truth.
    command:
      - redis-server
      - --maxmemory-policy
      - noeviction
      - --save
      - ""
      - --requirepass
      - &redis-password ${REDIS_PASSWORD:?set it in docker/.env}
    environment:
      REDISCLI_AUTH: *redis-password
    healthcheck:
      <<: *health
      test: [CMD, redis-cli, -e, ping]

  migrate:
    <<: *takesmith
    command: [db, upgrade]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  api:
    <<: *takesmith
    command: [serve, --host, 0.0.0.0]
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      <<: *health
      test: [CMD, python, /opt/health.py, api, "http://127.0.0.1:8000/health"]

  worker:
    <<: *takesmith
    command: [worker, --model, piper, --model, kokoro, --model, server]
    environment: # passed on if set, for --model server
      <<: *variables
      TAKESMITH_SERVER_URL:
      TAKESMITH_SERVER_KEY:
      TAKESMITH_SERVER_REQUESTS:
      TAKESMITH_SERVER_TIMEOUT:
    healthcheck:
      <<: *health
      test: [CMD, python, /opt/health.py, worker]

  scheduler:
    <<: *takesmith
    command: [scheduler]
    healthcheck:
      <<: *health
      test: [CMD, python, /opt/health.py, scheduler]

volumes:
  postgres:
  models:
