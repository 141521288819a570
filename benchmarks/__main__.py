"""Every speed benchmark, one after the other. Run nothing else meanwhile.

python -m benchmarks [worker] [live] [engine] [play] [one_video] [phones] [service] [commands]
"""

import subprocess
import sys

PARTS = ("worker", "live", "engine", "play", "one_video", "phones", "service", "commands")

for part in sys.argv[1:] or PARTS:
    print(f"\n## {part}\n", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{part}"], check=True)
