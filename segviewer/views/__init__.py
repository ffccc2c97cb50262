"""The pictures, as plain data: each is a function of a Sight and a viewport. They need no Qt."""
