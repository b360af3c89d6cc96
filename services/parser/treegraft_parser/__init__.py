"""The parser service: from users' files to corpora and their views."""
