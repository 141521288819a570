"""Who speaks and who looks at whom, decided from the whole table's observations."""
