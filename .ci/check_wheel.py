"""Run beside next_year.py, by the Python of an environment that has nothing but the wheel."""

import json
import subprocess
import sysconfig
from pathlib import Path

command = [str(Path(sysconfig.get_path("scripts"), "causeline")), "check", "--format", "json", "next_year.py"]
finished = subprocess.run(command, capture_output=True, text=True, check=False)
print(finished.stdout, finished.stderr)
answer = json.loads(finished.stdout)
finding = answer["findings"][0]

assert finished.returncode == 1
assert (answer["label"], finding["cause"]["line"], finding["effect"]["line"]) == ("TypeError", 1, 2)
assert len(answer["probabilities"]) == 14, "the model in the wheel did not answer"
assert not answer["notices"]
