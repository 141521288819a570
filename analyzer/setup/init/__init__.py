"""`init`: write meeting files for a table or a study."""
