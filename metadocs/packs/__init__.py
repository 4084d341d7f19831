"""What comes and goes as files: packs of entries, and markdown that people and agents wrote."""
