"""The tables and charts under the pictures."""
