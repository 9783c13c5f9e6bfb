"""The Emphasis site and the `emphasis` command. Importing this package imports nothing else."""
