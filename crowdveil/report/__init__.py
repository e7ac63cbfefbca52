"""What a job has done, as figures and as a page."""
