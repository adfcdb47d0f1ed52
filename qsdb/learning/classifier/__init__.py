"""Fitting the interface classifier, and measuring it on families that it has not seen."""
