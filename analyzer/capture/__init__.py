"""From cameras, microphones and files to one event a second."""
