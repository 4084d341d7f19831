"""How things stand: `status` for every day, and `doctor` for a closer look."""
