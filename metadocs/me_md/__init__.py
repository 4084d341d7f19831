"""Offering personal preferences to a me.md (thou) store, as thou 0.1 proposal files.

The store's text is compared in memory and then dropped. None of it may reach a file of ours, a
message or a model.
"""
