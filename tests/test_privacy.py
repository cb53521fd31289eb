import os
import subprocess
import sys


def test_the_models_runtime_keeps_no_telemetry(tmp_path):
    places = dict.fromkeys(("HOME", "TMPDIR", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(tmp_path))
    inherited = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    script = "from causeline import *; print(*diagnose(Document('x = 1'), Settings(run='never')).stages)"

    done = subprocess.run(
        [sys.executable, "-c", script], env=inherited | places, capture_output=True, text=True
    )

    assert "model" in done.stdout
    assert not list(tmp_path.iterdir())
