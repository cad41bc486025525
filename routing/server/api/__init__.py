"""Our own endpoints under /api, which the live page uses. They are written with FastAPI.

Start at `endpoints`, which has the small ones and includes those of `routes`, `detours`,
`isochrones`, `matches` and `stop_lists`. `parameters` declares what each takes, and `trips` and
`closures` turn that into the arguments of `Router`. `problems` turns errors into replies.
"""
