"""One attention unit solves each of the five similarity problems."""
