"""What an entry is, and how it is written, compared and proposed. Nothing here starts git."""
