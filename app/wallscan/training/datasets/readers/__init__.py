"""One reader per way of storing labelled photos."""
