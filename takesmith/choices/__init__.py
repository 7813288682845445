"""The rules by which a user's choice of take follows its line. They touch no database."""
