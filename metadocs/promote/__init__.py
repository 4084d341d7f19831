"""Writing an entry into its checkout, where agents read it without metadocs."""
