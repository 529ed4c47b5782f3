import os
import subprocess
import sys


def grudgelab(*words, **environment):
    command = [sys.executable, "-m", "grudgelab", *map(str, words)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
