"""Read the scores with nothing but paho-mqtt, until the meeting ends.

python examples/plain_paho.py localhost 1883 game-night
"""

import json
import sys

import paho.mqtt.client as mqtt

host, port, meeting = sys.argv[1:]
client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)


@client.connect_callback()
def subscribe(client, *_):
    client.subscribe([(f"meetings/{meeting}/dashboard", 1), (f"meetings/{meeting}/state", 1)])


@client.topic_callback(f"meetings/{meeting}/dashboard")
def show(client, _, message):
    frame = json.loads(message.payload)
    suspicion = {id_: score["suspicion"] for id_, score in frame["participants"].items()}
    print(frame["second"], suspicion, flush=True)


@client.topic_callback(f"meetings/{meeting}/state")
def leave_at_the_end(client, _, message):
    # A retained end is that of an earlier run, and an empty payload clears the topic.
    if message.payload and not message.retain and json.loads(message.payload)["state"] == "ended":
        client.disconnect()


client.connect(host, int(port))
client.loop_forever()
