"""The project file, one module a group of tables."""
