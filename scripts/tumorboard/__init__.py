"""Leak-free comparison of ensemble classifiers on breast-cancer images and tables."""

__version__ = "0.1.0"
