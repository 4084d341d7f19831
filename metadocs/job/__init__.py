"""Work that spans the layers: a run, setting up, a purge and the demo."""
