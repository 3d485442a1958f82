"""Django's MySQL backend, but patient with a server that has no connection to spare."""
