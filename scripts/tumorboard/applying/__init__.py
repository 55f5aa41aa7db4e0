"""The final model of a study: fitted on all its data, saved, and applied to new patients."""
