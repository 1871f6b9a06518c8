"""Vector and matrix operations, in any number system, and their identities."""
