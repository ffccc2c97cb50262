"""The methods. Each is a generator of steps, with its tuned loops in files beside it."""
