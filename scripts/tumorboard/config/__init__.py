"""Validation of the configuration, and its expansion into jobs.

The Snakefile imports this package, so it uses only what Snakemake itself installs.
"""
