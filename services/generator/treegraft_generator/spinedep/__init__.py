"""SpineDep (thesis §4.5.1): from dependency trees to counts, and from counts to rules."""
