"""Contexts and outcomes: any generator of the thesis's chapter 4, and its exact constraints."""
