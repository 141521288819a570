"""Open one video or sound file whose people are not listed anywhere."""
