"""`train` for rows that are never all in memory: on this machine's disk, or on a cluster's workers."""
