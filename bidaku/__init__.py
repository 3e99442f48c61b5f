"""Artificial-language experiments, from one study file to fitted learner models.

Each name here is imported when it is first used, so that commands and web workers start quickly.

>>> import bidaku
>>> data = bidaku.simulate(bidaku.load_study("demo"), participants=2)
>>> data.to_frame()["participant"].nunique()
2
"""

import lazy_loader

__version__ = "0.2.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
