"""Estimating the link from a learner's scores to people's answers, for every kind of response.

decisions    everyone's decisions, and what a model that learns nothing can know of them
scale        the steps of a judgment
calibration  a random learner's probabilities at gaps and in judgments, from a few runs
shrinkage    the same in choices
model        one link on one set of scores: fitting it, and what it then predicts
starts       where to search from, since lapses can give the likelihood several peaks
scoring      the compiled likelihood, and its maximisation
"""
