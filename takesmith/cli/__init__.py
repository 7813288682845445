"""Click commands, one file per noun."""
