"""The blueprint's transformer, evaluated through its sparse weights and its repeated values."""
