"""The `neural` kind. Only `_fit*` and `_nets` import torch."""
