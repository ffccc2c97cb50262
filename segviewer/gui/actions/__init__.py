"""The window's commands, and the menus and toolbar that hold them."""
