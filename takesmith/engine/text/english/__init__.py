"""How English writing is said."""
