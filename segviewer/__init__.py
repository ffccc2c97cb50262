"""See why an image splits the way it does: k-means, mean shift and graph cuts.

Start with `segment`, which returns a `Result`, or with `view`, which opens the window.
"""

import lazy_loader

__version__ = "0.2.0"

# The public names are listed in __init__.pyi. Each loads on first use, so that importing
# segviewer is quick and imports no Qt.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
