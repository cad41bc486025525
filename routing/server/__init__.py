"""The web page, our own HTTP API and OSRM's, all over `Router`. Needs the `server` extra."""
