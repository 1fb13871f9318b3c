"""Configs that ship in the wheel, as `spacy_probe.configs`."""
