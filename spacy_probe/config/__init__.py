"""From names, protocols and config files to settings."""
