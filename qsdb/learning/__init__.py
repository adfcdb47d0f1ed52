"""Tree and linear models as tables, folds, metrics, and the fitting of every shipped model."""
