"""Users' tables in and out, and the two jobs that route them: batch and matrix."""
