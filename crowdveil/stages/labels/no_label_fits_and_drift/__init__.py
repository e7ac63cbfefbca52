"""Records that no label fits (the code calls them strays), and drift in new records."""
