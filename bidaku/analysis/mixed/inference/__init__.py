"""What follows from a fit's estimates.

significance, term_tests, multiplicity    test them
marginal_means, transformations           give the means that they imply
"""
