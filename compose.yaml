# bidaku on PostgreSQL, behind Caddy for HTTPS. See docs/how-to/docker.md.
name: bidaku

x-service: &service
  restart: unless-stopped
  # Docker's default log grows until the disk is full.
  logging: {driver: local}

services:
  caddy:
    <<: *service
    image: caddy:2.11
    environment:
      DOMAIN: ${DOMAIN:?Set it in .env, as .env.example shows}
      UPSTREAM: app:8000
    ports: ["80:80", "443:443"]
    volumes:
      - ./bidaku/deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    networks: [web]
    depends_on:
      app: {condition: service_healthy}

  app:
    <<: *service
    build: .
    # Process 1 would ignore a stop signal that came before gunicorn had started.
    init: true
    stop_grace_period: 20s
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    environment:
      BIDAKU_URL: https://${DOMAIN:?Set it in .env, as .env.example shows}
      BIDAKU_DATABASE_URL: postgresql://bidaku@database/bidaku
      # Kept out of the URL, where some characters would need escaping.
      PGPASSWORD: ${DATABASE_PASSWORD:?Set it in .env, as .env.example shows}
      BIDAKU_ARRIVALS_PER_MINUTE: ${BIDAKU_ARRIVALS_PER_MINUTE:-}
      BIDAKU_JOB_SILENCE_SECONDS: ${BIDAKU_JOB_SILENCE_SECONDS:-}
    volumes:
      - data:/data
    networks: [web, storage]
    depends_on:
      database: {condition: service_healthy}

  database:
    <<: *service
    # Another major version cannot read this volume: move the data by backup and restore.
    image: postgres:17
    # By default, an error is logged with the row that caused it.
    command: [postgres, -c, log_error_verbosity=terse]
    environment:
      POSTGRES_USER: bidaku
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?Set it in .env, as .env.example shows}
    volumes:
      - database:/var/lib/postgresql/data
    networks: [storage]
    healthcheck:
      # Over TCP, because the temporary server of a first start answers on the socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=bidaku]
      interval: 5s
      start_period: 1m

networks:
  web:
  storage: {internal: true}

volumes:
  certificates:
  data:
  database:
