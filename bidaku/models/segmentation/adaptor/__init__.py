"""An adaptor grammar (Johnson, Griffiths & Goldwater, 2007), with or without collocations.

    Utterance → Collocation⁺    Collocation → Word⁺    Word → Unit⁺

Words and collocations are cached by Pitman-Yor processes. The probabilities of the units, and of
each sequence going on, have uniform priors and are integrated out.

A stretch of up to 60 units is divided by a *mask*, whose bit k says that a piece ends after unit k.
"""
