"""Anyone's method: a function, a generator, an estimator or a plug-in's `fit`."""
