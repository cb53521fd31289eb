"""A stand-in for the pipeline behind `causeline check`."""


def answer_with(monkeypatch, diagnose):
    """Make each file's diagnosis `diagnose(document, settings)`."""
    monkeypatch.setattr(
        "causeline.cli.outcome.conclusions", lambda context: [diagnose(context.document, context.settings)]
    )
    monkeypatch.setattr("causeline.cli.outcome.render", lambda diagnosis, voice: diagnosis)
