"""How parameters are declared, and those that every method shares. Imports no NumPy."""
