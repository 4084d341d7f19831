from metadocs.base.connection import peek

__all__ = ["peek"]
