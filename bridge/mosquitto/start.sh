#!/bin/sh
# Starts Mosquitto with the settings beside this file, and the logins in the environment:
# SERVICE_PASSWORD, HOST_PASSWORD, VIEWER_PASSWORD, and WORKER_PASSWORDS as "P1:secret P2:secret".
set -euf
settings=$(cd "$(dirname "$0")" && pwd)
umask 077
cd "$(mktemp -d)"
cp "$settings/mosquitto.conf" "$settings/acl" .
printf '%s\n' "service:${SERVICE_PASSWORD:?}" "host:${HOST_PASSWORD:?}" >passwords
if [ -n "${VIEWER_PASSWORD:-}" ]; then printf '%s\n' "viewer:$VIEWER_PASSWORD" >>passwords; fi
for login in ${WORKER_PASSWORDS:-}; do printf '%s\n' "$login" >>passwords; done
mosquitto_passwd -U passwords
# Started as root, Mosquitto reads these files as its own user.
if [ "$(id -u)" = 0 ]; then chown -R mosquitto .; fi
exec mosquitto -c mosquitto.conf
