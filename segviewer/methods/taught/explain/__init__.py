"""How taught classes are drawn and explained."""
