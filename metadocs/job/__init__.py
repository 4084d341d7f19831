"""Work that spans the layers: a run, what follows it, and the demo."""
