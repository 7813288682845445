"""A batch speech renderer that searches for the best take of every line."""
