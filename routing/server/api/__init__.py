"""Our own endpoints under /api, which the live page uses. They are written with FastAPI.

Start at `endpoints`, which has the small ones and includes those of `routes`, `isochrones` and
`matches`. `parameters` declares what each takes, and `problems` turns errors into replies.
"""
