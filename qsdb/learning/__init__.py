"""Training, evaluation by family, and models as tables."""
