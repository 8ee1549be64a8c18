"""Names and descriptions as words: tokens, name variants and the lexicon."""
