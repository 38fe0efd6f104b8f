# A gateway in front of two replicas. It does not start without a key:
#
#   echo "WALLSCAN_API_KEYS=$(openssl rand -hex 24)" > .env
#   docker compose up --build
#
# The gateway listens on 127.0.0.1:8000. WALLSCAN_PUBLISH=0.0.0.0:8000 in .env opens it to the network.

x-locked-down: &locked-down
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped
  stop_grace_period: 2m

services:
  gateway:
    <<: *locked-down
    image: nginxinc/nginx-unprivileged:1.28-alpine
    ports: ["${WALLSCAN_PUBLISH:-127.0.0.1:8000}:8080"]
    volumes: ["./deploy/nginx.conf:/etc/nginx/nginx.conf:ro"]
    tmpfs: ["/tmp:size=1g,mode=1777"]
    networks: [outside, inside]
    depends_on:
      wallscan: {condition: service_healthy}

  wallscan:
    <<: *locked-down
    build: .
    environment:
      WALLSCAN_API_KEYS: "${WALLSCAN_API_KEYS:?put WALLSCAN_API_KEYS=a-long-random-key in a file .env beside docker-compose.yml}"
      # Only the gateway shares the replicas' network, whichever private range Docker gives it.
      WALLSCAN_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
      WALLSCAN_SURVEYS_DIR: /surveys
    volumes: ["surveys:/surveys"]
    networks: [inside]
    deploy:
      replicas: 2
      resources:
        limits: {cpus: "2", memory: 4g}

volumes:
  surveys:

networks:
  outside:
  inside:
    internal: true
