"""Small parts that every pane, tab and dialog is built from."""
