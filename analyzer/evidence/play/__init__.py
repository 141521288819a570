"""Evidence from what the players do: the teams they propose, their votes and their missions."""
