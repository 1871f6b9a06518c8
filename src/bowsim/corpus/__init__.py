"""Exact de-duplication, from a list of texts to shards on a cluster."""

from bowsim.corpus.duplicates import Duplicates, dedup_files, find_duplicates

__all__ = ["Duplicates", "dedup_files", "find_duplicates"]
