"""A study from start to finish: set-up, the study table, agreement with coders, and consent."""
