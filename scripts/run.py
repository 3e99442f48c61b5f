"""Install bidaku if need be, and serve it: python scripts/run.py [OPTIONS OF bidaku serve]"""

import os
import signal
import subprocess
import sys

from install import PYTHON, install

if __name__ == "__main__":
    install()
    print("Starting the server.", flush=True)
    command = [str(PYTHON), "-m", "bidaku", "serve", *sys.argv[1:]]
    if os.name != "nt":
        os.execv(PYTHON, command)
    # Windows cannot put one program in the place of another. Ctrl+C reaches the server itself.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))
