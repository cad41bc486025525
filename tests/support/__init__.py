"""Helpers, constants and oracles that several test modules share.

Start with `drawings`, which turns a picture in text into a router. `random_towns`, `timed_bans`
and `packed_numbers` are oracles: they work out the right answer with none of the package's code.
`tiers`, `chromium`, `command_line` and `server_process` are pytest plugins, which
tests/conftest.py loads. docs/contributing.md says how to run and write tests.
"""
