"""Leak-free comparison of ensemble classifiers on breast-cancer images and tables."""
