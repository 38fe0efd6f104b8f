"""Apply what a person corrected to an automatic answer."""
