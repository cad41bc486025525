"""The server's processes: one supervisor, and the workers that answer requests.

Start at `launch`, which reserves a port (`ports`), builds the network, and hands over to the
`supervisor`. That keeps each `worker` running. If the user gave files of changes, the supervisor
also watches them (`reloading`), and passes each new version to the workers (`editions`).
"""
