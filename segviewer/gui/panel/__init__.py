"""The panel of settings beside the pictures, made from the declarations."""
