"""The errors that a user can mend."""


class UserError(Exception):
    """A fault in an input or the surroundings. Its one line names the place, cause and cure."""


class BrokerError(UserError):
    """The broker cannot be reached, or refuses this client."""
