"""Audio files, subtitles, tables and the HTML report."""
