"""From cameras, microphones, streams and files to one event a second."""
