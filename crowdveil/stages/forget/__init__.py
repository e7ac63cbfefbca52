"""`forget`: erasing records from a job, and keeping them out of later runs."""
