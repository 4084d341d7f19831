"""Which project a folder, a checkout or a record is."""
