"""Fitting the template ranker, and measuring it on families that it has not seen."""
