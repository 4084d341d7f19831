"""A project's generated page for a git host. It knows no clock, checkout, setting or model."""
