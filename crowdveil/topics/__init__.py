"""`explore`: the records' topics, on a page for their owner. Nothing here steers what leaves."""
