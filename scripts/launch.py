"""Starts a rule's script: python launch.py SCRIPT [FLAGS]."""

from tumorboard.launching.client import launch

if __name__ == "__main__":
    launch()
