"""Figures, tables and the page. They read findings and never a model."""
