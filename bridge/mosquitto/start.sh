#!/bin/sh
# Starts Mosquitto with the settings beside this file, and the logins in the environment:
# SERVICE_PASSWORD, HOST_PASSWORD, VIEWER_PASSWORD, and WORKER_PASSWORDS as "P1:secret P2:secret".
set -euf
settings=$(cd "$(dirname "$0")" && pwd)
umask 077
cd "$(mktemp -d)"
cp "$settings/mosquitto.conf" "$settings/acl" .
# The password goes in as if typed: mosquitto_passwd cuts one in a file at its first colon.
add() { printf '%s\n' "$2" "$2" | mosquitto_passwd passwords "$1" >/dev/null; }
: >passwords
add service "${SERVICE_PASSWORD:?}"
add host "${HOST_PASSWORD:?}"
if [ -n "${VIEWER_PASSWORD:-}" ]; then add viewer "$VIEWER_PASSWORD"; fi
for login in ${WORKER_PASSWORDS:-}; do add "${login%%:*}" "${login#*:}"; done
# Started as root, Mosquitto reads these files as its own user and group.
if [ "$(id -u)" = 0 ]; then chown -R "mosquitto:$(id -g mosquitto)" .; fi
exec mosquitto -c mosquitto.conf
