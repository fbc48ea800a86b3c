"""Forwards its input on one thread while the main one works."""

import os
import threading
import time

threading.Thread(target=os.read, args=(0, 1), daemon=True).start()
print("Building the project...", end="", flush=True)
time.sleep(3)
