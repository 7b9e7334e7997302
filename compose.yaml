# A team's RepoPilot on one machine. Copy .env.example to .env, fill it in, and run `docker compose up --build`.
name: repopilot

x-repopilot: &repopilot
  build: .
  restart: unless-stopped
  env_file: .env
  environment:
    REPOPILOT_DATABASE_URL: postgresql://repopilot:${POSTGRES_PASSWORD:?Set it in .env}@database/repopilot
    REPOPILOT_TOKEN: ${REPOPILOT_TOKEN:?Set it in .env}
  depends_on:
    database:
      condition: service_healthy
  cap_drop: [ALL]
  # bubblewrap makes namespaces and mounts its own /proc, which Docker's defaults forbid: see docs/sandboxes.md.
  security_opt:
    - no-new-privileges:true
    - seccomp=unconfined
    - apparmor=unconfined
    - systempaths=unconfined

services:
  database:
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    environment:
      POSTGRES_USER: repopilot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # By TCP: while it sets itself up, the server answers on its socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, repopilot]
      interval: 2s
      retries: 30

  server:
    <<: *repopilot
    command: serve --queue --host 0.0.0.0 --port 8000 ${REPOPILOT_GRANTS:-} ${REPOPILOT_SERVER_FLAGS:-}
    ports:
      - 127.0.0.1:8000:8000
    volumes:
      - server:/var/lib/repopilot

  # Each replica gets a volume of its own from the image, for its clones and dependency caches.
  worker:
    <<: *repopilot
    command: worker --metrics-host 0.0.0.0 --metrics-port 9464 ${REPOPILOT_GRANTS:-}
    # Longer than the minute that a worker gives its steps to end.
    stop_grace_period: 75s

volumes:
  database:
  server:
