"""Whatever answers questions: local and served models, recordings and simulations."""
