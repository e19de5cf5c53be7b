"""Word lists, relations and contexts, from the bundle, public sources or the user's files."""
