"""Latent split symbols (Petrov et al. 2006), for the representation bps."""
