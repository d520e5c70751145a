"""The one reader of users' tables (`reading`), and the one writer of results (`writing`)."""
