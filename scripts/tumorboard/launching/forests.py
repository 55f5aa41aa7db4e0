"""A server imports this for its jobs' forests. It changes no result."""

from importlib import import_module
from inspect import signature

from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

import_module("sklearn.ensemble")
# A forest looks up these signatures five times for each tree, which on a small table takes longer
# than growing the tree. Python takes a stated one as it is.
for _tree in (DecisionTreeClassifier, ExtraTreeClassifier):
    _tree.__init__.__signature__ = signature(_tree.__init__)
