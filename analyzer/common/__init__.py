"""Small tools that every layer uses: arrays, paths, progress, output files and child processes."""
