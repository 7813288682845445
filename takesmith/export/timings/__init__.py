"""The file beside a line's audio that times its words, phonemes and mouth shapes."""
