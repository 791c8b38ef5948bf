"""Words and sentences with their offsets, and what each word may be a form of."""
