"""Text in, take out. Knows nothing of SQL, Celery, Click or HTTP."""
