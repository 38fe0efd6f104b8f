"""Find cracks, spalls, bugholes and efflorescence in photos of walls."""
