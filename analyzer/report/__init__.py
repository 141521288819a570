"""Reports and exports of a finished meeting."""
