"""Links between terms that need not be equivalences, and their coherence with both hierarchies."""
