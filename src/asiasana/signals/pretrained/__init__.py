"""What the package knows of YSO, learned from Finna. scripts/build_pretrained.py makes it."""
