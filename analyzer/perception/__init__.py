"""What a picture or a sound shows: faces, head pose, eyes, lips and voice."""
