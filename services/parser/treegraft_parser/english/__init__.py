"""From the annotation of spaCy's English models to Universal Dependencies and Penn trees."""
