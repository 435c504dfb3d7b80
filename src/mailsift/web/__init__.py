"""The priority inbox as a local page: read a request, ask the desk, show the answer."""
