"""Links between terms by any relation, and their coherence with both hierarchies."""
