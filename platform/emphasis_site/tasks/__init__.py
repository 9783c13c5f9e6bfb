"""Tasks with their splits, phases, pages and audit log."""
