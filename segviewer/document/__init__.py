"""A piece of work as plain, frozen data: its inputs, its settings and its view."""
