"""The window. This is the only package that uses Qt."""

import os

# pyqtgraph and QtAwesome would each take another Qt binding, such as PyQt6, if it is installed.
os.environ.update(PYQTGRAPH_QT_LIB="PySide6", QT_API="pyside6")
