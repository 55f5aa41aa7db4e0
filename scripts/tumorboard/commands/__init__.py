"""The `tumorboard` command."""
