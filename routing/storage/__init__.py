"""Files on disk: writing them whole, the format of saved networks, and the cache.

Start with `artifacts.py`. docs/saved-format.md describes the format and the cache for users.

    artifacts.py      turns a record, such as a network, into named arrays and back
    container.py      writes artifacts into one file, and reads or maps them from it
    cache.py          builds an artifact once, and keeps it on disk
    housekeeping.py   keeps the cache within its limit
    files.py          checks users' paths, and replaces a file only once the new one is whole
"""
