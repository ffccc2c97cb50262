"""Mean shift (Comaniciu and Meer, 2002)."""
