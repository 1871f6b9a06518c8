"""From Python to one small typed tree."""
