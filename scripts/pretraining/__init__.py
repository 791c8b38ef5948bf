"""The parts of build_pretrained.py."""
