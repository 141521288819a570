"""Events in, dashboard frames out. No I/O and no clock."""
