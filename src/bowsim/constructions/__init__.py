"""From finite tables to floating-point transformer weights."""
