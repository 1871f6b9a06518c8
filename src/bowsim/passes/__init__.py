"""Analyses and transformations of the typed tree, between the front end and the printers."""
