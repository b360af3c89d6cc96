"""The five representations of thesis §2.2, UNKing, and the filters of §3.3.1."""
