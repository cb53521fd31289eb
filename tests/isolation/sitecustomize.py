"""Hides the machine's own policy file from the Causelines that tests start, as no variable can."""

import sys


def _hide_policy(event, arguments):
    if event == "open" and str(arguments[0]).replace("\\", "/").endswith("/causeline/policy.toml"):
        raise FileNotFoundError(arguments[0])


sys.addaudithook(_hide_policy)
