"""Sharing one machine among many visitors: the training process, background tasks and the memory budget."""
