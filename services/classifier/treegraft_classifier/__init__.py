"""The classifier service: native language identification."""
