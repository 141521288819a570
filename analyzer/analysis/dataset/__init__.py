"""A folder of labelled games, and what is cached of them."""
