"""What runs in a reader's browser. The Python here needs NumPy alone."""
