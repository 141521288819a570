"""`agreement`: our looks and speech against a lab's coding."""
