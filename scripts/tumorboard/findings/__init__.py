"""What a study's scores show, as tables that the figures and the page read."""
