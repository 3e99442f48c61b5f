"""A listed learner, exchanged for a test's own."""

from bidaku.models import segmentation


def list_instead(monkeypatch, learner):
    listed = (learner if x.name == learner.name else x for x in segmentation.SEGMENTATION)
    monkeypatch.setattr(segmentation, "SEGMENTATION", tuple(listed))
