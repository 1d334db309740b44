# docker compose up --scale worker=8
# Settings go in .env (see .env.example). docs/docker.md explains the services.

x-environment: &environment
  WEFT_REDIS: ${STACK_REDIS:-redis://redis:6379}
  WEFT_DATA: crawls
  WEFT_GRACE: 20s # Shorter than stop_grace_period, so that a stop commits the work in hand.
  WEFT_LOG_LEVEL: ${WEFT_LOG_LEVEL:-}
  TZ: ${TZ:-UTC}
  DEMO_HOST: demo:8400 # No proxy can reach it.

# All of .env reaches the services. These can also come from the shell, and are unset when empty.
x-crawl: &crawl
  WEFT_SEEDS: ${WEFT_SEEDS:-}
  WEFT_SEEDS_FILE: ${WEFT_SEEDS_FILE:-}
  WEFT_CONFIG: ${WEFT_CONFIG:-}
  WEFT_NAME: ${WEFT_NAME:-}
  WEFT_SCOPE: ${WEFT_SCOPE:-}
  WEFT_MAX_DEPTH: ${WEFT_MAX_DEPTH:-}
  WEFT_MAX_PAGES: ${WEFT_MAX_PAGES:-}
  WEFT_MAX_TIME: ${WEFT_MAX_TIME:-}
  WEFT_DELAY: ${WEFT_DELAY:-}
  WEFT_HOST_CONCURRENCY: ${WEFT_HOST_CONCURRENCY:-}
  WEFT_RECRAWL: ${WEFT_RECRAWL:-}
  WEFT_RENDER: ${WEFT_RENDER:-}
  WEFT_ALLOW_PRIVATE: ${WEFT_ALLOW_PRIVATE:-}

x-logging: &logging
  driver: json-file
  options: { max-size: 10m, max-file: "3" }

x-image: &image
  image: weft:local
  pull_policy: never
  init: true
  logging: *logging
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-weft: &weft
  <<: *image
  # Root only until the entrypoint has become the owner of ./crawls, so that the pages are yours.
  user: ${CONTAINER_USER:-0:0}
  cap_add: [CHOWN, KILL, SETGID, SETUID]
  env_file:
    - path: .env
      required: false
  environment: *environment
  volumes:
    - ./crawls:/srv/weft/crawls
    - ./config:/srv/weft/config:ro
  stop_grace_period: 30s
  depends_on:
    redis: { condition: service_healthy }
    redis-cluster: { condition: service_healthy, required: false }

x-checks: &checks
  interval: 5s
  timeout: 5s
  retries: 3
  start_period: 30s

x-serving: &serving
  <<: *weft
  restart: unless-stopped
  environment: &serving-environment
    <<: *environment
    WEFT_HEALTH_FILE: /tmp/weft-healthy
  healthcheck:
    <<: *checks
    test: [CMD-SHELL, 'find "$$WEFT_HEALTH_FILE" -newermt "10 seconds ago" | grep -q .']

services:
  redis:
    image: redis:7-alpine
    logging: *logging
    command: [redis-server, --appendonly, "yes", --save, "", --maxmemory-policy, noeviction, --hz, "100"]
    restart: unless-stopped
    volumes: ["redis:/data"]
    # Not 6379, which a Redis that is installed on the host has.
    ports: ["127.0.0.1:${REDIS_PORT:-6380}:6379"]
    healthcheck:
      <<: *checks
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 1s
      start_period: 10m # A large frontier takes a while to load.

  # docker compose --profile cluster up, with STACK_REDIS in .env
  redis-cluster:
    image: redis:7-alpine
    profiles: [cluster]
    logging: *logging
    init: true
    user: redis
    command: [sh, /redis-cluster.sh, redis-cluster]
    restart: unless-stopped
    volumes: ["redis-cluster:/data", "./docker/redis-cluster.sh:/redis-cluster.sh:ro"]
    healthcheck:
      <<: *checks
      test: [CMD-SHELL, "redis-cli -p 7001 cluster info | grep -q cluster_state:ok"]
      interval: 1s
      start_period: 10m

  coordinator:
    <<: *weft
    # The workers come back after a reboot, and go on with the crawl.
    command: [coordinator, --keep-running]
    environment:
      <<: [*environment, *crawl]
      DEMO_SITE: http://demo:8400/
    depends_on:
      redis: { condition: service_healthy }
      redis-cluster: { condition: service_healthy, required: false }
      demo: { condition: service_healthy }
      indexer: { condition: service_healthy }
      worker: { condition: service_started }
      seaweedfs: { condition: service_healthy, required: false }
      opensearch: { condition: service_healthy, required: false }

  worker:
    <<: *serving
    build: . # For all the services but the renderer: two builds of one tag at once collide.
    command: [worker]
    environment:
      <<: *serving-environment
      # Under 2 GB, V8 keeps the heap within twice what is alive.
      NODE_OPTIONS: ${NODE_OPTIONS:---max-old-space-size=2000}

  # docker compose --profile render up --scale renderer=4
  renderer:
    <<: *serving
    image: weft-renderer:local
    build: { context: ., target: renderer }
    profiles: [render]
    command: [renderer]
    shm_size: 1gb # Docker's 64 MB is too little for a browser that uses /dev/shm.
    environment:
      <<: *serving-environment
      NODE_OPTIONS: ${NODE_OPTIONS:---max-old-space-size=2000}
      WEFT_TABS: ${WEFT_TABS:-}

  indexer:
    <<: *serving
    command: [indexer]

  console:
    <<: *weft
    # The same port inside and outside, so that the address that it prints is right.
    command: [console, --host, 0.0.0.0, --port, "${CONSOLE_PORT:-8420}"]
    restart: unless-stopped
    environment:
      <<: *environment
      WEFT_CONSOLE_TOKEN: ${WEFT_CONSOLE_TOKEN:-}
    ports: ["127.0.0.1:${CONSOLE_PORT:-8420}:${CONSOLE_PORT:-8420}"]
    healthcheck:
      <<: *checks
      test:
        [
          CMD,
          node,
          -e,
          "fetch('http://127.0.0.1:${CONSOLE_PORT:-8420}/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))",
        ]
    depends_on:
      redis: { condition: service_healthy }
      redis-cluster: { condition: service_healthy, required: false }
      indexer: { condition: service_started }
      worker: { condition: service_started }

  demo:
    <<: *image
    entrypoint: [node, /opt/weft/demo/serve.mjs]
    command: [0.0.0.0, "8400"]
    restart: unless-stopped
    healthcheck:
      <<: *checks
      test: [CMD, node, -e, "fetch('http://127.0.0.1:8400/').then(({ ok }) => process.exit(ok ? 0 : 1))"]

  # docker compose --profile store up, with the lines for a store in .env
  seaweedfs:
    image: chrislusf/seaweedfs:4.18
    profiles: [store]
    logging: *logging
    restart: unless-stopped
    # Only the S3 port asks for keys, so the other parts stay on the container's loopback.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -master.telemetry=false
      - -master.volumePreallocate=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: ${AWS_ACCESS_KEY_ID:-}
      AWS_SECRET_ACCESS_KEY: ${AWS_SECRET_ACCESS_KEY:-}
    volumes: ["store:/data"]
    ports: ["127.0.0.1:${STORE_PORT:-8333}:8333"]
    healthcheck:
      <<: *checks
      # The first check that gets through makes the bucket.
      test:
        - CMD-SHELL
        - >-
          http_proxy= wget -qO /dev/null http://127.0.0.1:8333/healthz && { test -e /data/has-bucket ||
          { echo s3.bucket.create -name weft | weed shell -master=127.0.0.1:9333 | grep -q created && touch /data/has-bucket; }; }
      timeout: 20s
      start_period: 2m

  # docker compose --profile opensearch up --scale indexer=4, with WEFT_OPENSEARCH in .env
  opensearch:
    image: opensearchproject/opensearch:3.5.0
    profiles: [opensearch]
    logging: *logging
    restart: unless-stopped
    environment:
      discovery.type: single-node
      OPENSEARCH_JAVA_OPTS: -Xms${OPENSEARCH_HEAP:-1g} -Xmx${OPENSEARCH_HEAP:-1g}
      # It asks for no password, like Redis, and so is published on the host's loopback alone.
      DISABLE_SECURITY_PLUGIN: "true"
      DISABLE_INSTALL_DEMO_CONFIG: "true"
    volumes: ["opensearch:/usr/share/opensearch/data"]
    ports: ["127.0.0.1:${OPENSEARCH_PORT:-9200}:9200"]
    healthcheck:
      <<: *checks
      test: [CMD, curl, -fsS, --noproxy, "*", "http://127.0.0.1:9200/_cluster/health?wait_for_status=yellow&timeout=3s"]
      start_period: 5m

  # docker compose run --rm -T cli export > pages.jsonl
  cli:
    <<: *weft
    build: .
    profiles: [cli]
    environment:
      <<: [*environment, *crawl]
      HOST_FOLDER: /srv/weft
    # The working folder is the host's, so that --out lands there.
    volumes:
      - .:/srv/weft
      - ./crawls:/srv/weft/crawls
      - ./config:/srv/weft/config:ro

volumes:
  redis:
  redis-cluster:
  store:
  opensearch:
