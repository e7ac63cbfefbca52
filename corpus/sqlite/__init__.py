"""SQLite files that are private, versioned and safe to interrupt."""
