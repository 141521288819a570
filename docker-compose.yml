# A broker, the graph service and the dashboard. docs/deployment.md explains the settings in `.env`.
name: meeting-analyzer

x-analyzer: &analyzer
  build: .
  init: true
  restart: unless-stopped
  depends_on: [broker]

services:
  broker:
    image: eclipse-mosquitto:2.0
    entrypoint: [sh, /settings/start.sh]
    restart: unless-stopped
    environment:
      SERVICE_PASSWORD: ${SERVICE_PASSWORD:?put it in .env}
      HOST_PASSWORD: ${HOST_PASSWORD:?put it in .env}
      VIEWER_PASSWORD: ${VIEWER_PASSWORD:-}
      WORKER_PASSWORDS: ${WORKER_PASSWORDS:-}
    volumes: ["./bridge/mosquitto:/settings:ro"]
    ports: ["${LISTEN:-127.0.0.1}:1883:1883"]

  service:
    <<: *analyzer
    command: [serve, --broker, "mqtt://service@broker:1883"]
    environment:
      MEETING_ANALYZER_BROKER_PASSWORD: ${SERVICE_PASSWORD:?put it in .env}
    volumes: ["recordings:/home/analyzer/recordings"]

  dashboard:
    <<: *analyzer
    command: [dashboard, --broker, "mqtt://host@broker:1883", --host, 0.0.0.0, --port, "8765"]
    environment:
      MEETING_ANALYZER_BROKER_PASSWORD: ${HOST_PASSWORD:?put it in .env}
      MEETING_ANALYZER_DASHBOARD_TOKEN: ${DASHBOARD_TOKEN:-}
    ports: ["${LISTEN:-127.0.0.1}:8765:8765"]

  demo:
    <<: *analyzer
    profiles: [demo]
    restart: on-failure:3
    command: [demo, --broker, "mqtt://service@broker:1883", --no-dashboard]
    environment:
      MEETING_ANALYZER_BROKER_PASSWORD: ${SERVICE_PASSWORD:?put it in .env}

  # A phone's browser sends its camera here, and `capture` on this machine reads it as RTSP.
  mediamtx:
    image: bluenviron/mediamtx:1.17.1
    profiles: [phones]
    restart: unless-stopped
    environment:
      MTX_AUTHINTERNALUSERS_0_PASS: ${PHONE_PASSWORD:-not set} # a value that mediamtx refuses
      MTX_WEBRTCADDITIONALHOSTS: ${LISTEN:-127.0.0.1}
    volumes:
      - ./bridge/mediamtx.yml:/mediamtx.yml:ro
      - ./certificates:/certificates:ro
    ports:
      - 127.0.0.1:8554:8554
      - ${LISTEN:-127.0.0.1}:8889:8889
      - ${LISTEN:-127.0.0.1}:8189:8189/udp

volumes:
  recordings:
