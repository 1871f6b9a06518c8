"""The number systems that definitions run in."""
