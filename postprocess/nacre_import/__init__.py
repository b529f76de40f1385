"""Turns a run of MagIC into a case of Nacre's shell."""


class Refusal(Exception):
    """Bad input, or physics that Nacre lacks. The message names the cause."""
