#!/bin/sh
# Print one participant's next three scores as JSON.
#
#   sh examples/mosquitto_sub.sh localhost 1883 game-night P1

exec mosquitto_sub -h "$1" -p "$2" -q 1 -t "meetings/$3/scores/$4" -C 3
