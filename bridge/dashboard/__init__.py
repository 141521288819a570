"""The web dashboard. It knows only what the MQTT topics say."""
