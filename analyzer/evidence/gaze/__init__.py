"""Evidence from who looks at whom and who speaks."""
