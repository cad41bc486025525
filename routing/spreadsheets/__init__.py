"""Users' tables in and out, and the jobs that route them: batches, matrices, studies, tours."""
