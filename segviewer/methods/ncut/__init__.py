"""Normalized cut (Shi and Malik, 2000)."""
