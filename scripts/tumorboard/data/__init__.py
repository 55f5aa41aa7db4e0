"""Sources, readers, the sample table and splits."""
