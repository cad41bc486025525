"""The live page, our own HTTP API and OSRM's, all over `Router`. They need the `server` extra.

`routing serve` calls `processes.launch.serve`, which builds the network and starts the worker
processes. Each worker runs uvicorn on the application of `app.create_app`. Start reading there.

A request travels like this:

1. `guard` refuses it if it comes from another web site, or if its URL is too long.
2. `app` passes it on by its path: to `osrm/` for `/route/v1/...` and OSRM's other services, and
   otherwise to FastAPI, which serves our own endpoints in `api/` and the files of `page`.
3. The endpoint checks the parameters against `limits`, and gets the `Router` for the requested
   profile from `routers`. `changes` says which of the user's speeds and roads that one has.
4. It calls that router. All but the quickest calls run in one of the `thread_pools`, so that the
   event loop stays free.
5. `replies` turns the result, or the refusal, into JSON or a file.

To add an endpoint, describe its parameters in `api/parameters.py`, write a module like
`api/isochrones.py`, and list that at the end of `api.endpoints.endpoints`. To add one of OSRM's
services, give it its options in `osrm/options.py` and its function in `osrm.dispatch.SERVICES`.

The page itself is in `static/`, and begins in `app.js`.
"""
