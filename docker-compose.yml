# PostgreSQL, Redis, the site and its workers. docs/running.md says how to start and scale them.

x-leadline: &leadline
  build: .
  restart: unless-stopped
  init: true
  # Also holds any other setting, such as LEADLINE_URL.
  env_file: .env
  environment:
    DATABASE_URL: postgres://leadline@postgres:5432/leadline
    PGPASSWORD: ${POSTGRES_PASSWORD:?Put a POSTGRES_PASSWORD of your own in .env}
    REDIS_URL: redis://redis:6379/0
  volumes:
    - data:/data
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }

x-worker: &worker
  <<: *leadline
  healthcheck:
    test: [CMD, leadline, doctor, --services]
    interval: 2m
    timeout: 1m

services:
  web:
    <<: *leadline
    command: [leadline, serve, --host=0.0.0.0, --port=8000, --no-workers]
    # On loopback only: put a TLS proxy in front of it.
    ports: ["127.0.0.1:8000:8000"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 10s
      start_period: 1m

  worker:
    <<: *worker
    command: [leadline, worker, --queue=heavy]

  fast-worker:
    <<: *worker
    command: [leadline, worker, --queue=fast]

  postgres:
    image: postgres:17
    user: postgres
    restart: unless-stopped
    environment:
      POSTGRES_USER: leadline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Put a POSTGRES_PASSWORD of your own in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=leadline]
      interval: 5s

  redis:
    image: redis:7
    user: redis
    restart: unless-stopped
    # Nothing in Redis needs keeping: a job whose message is lost is sent again.
    command: [redis-server, --port, "6379", --save, ""]
    healthcheck:
      test: [CMD, redis-cli, -p, "6379", ping]
      interval: 5s

volumes:
  data:
  database:
