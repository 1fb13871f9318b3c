"""Running passes over many sentences: jobs, the cache and Ray."""
