"""One module a command. Each imports what is slow inside its function, so --help is quick."""
