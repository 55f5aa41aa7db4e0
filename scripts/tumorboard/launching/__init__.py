"""Starts local jobs as forks of a process that has imported the large libraries already.

Those imports take longer than most jobs do. Each Python, and so each conda environment, has a
server of its own, which lasts as long as the run.
"""

# Names the folder of the servers' sockets. Without it, every job runs in its own process.
SOCKETS = "TUMORBOARD_SOCKETS"
STARTED = b"+"
