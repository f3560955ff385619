"""Get results into learning systems, and never lose one."""
