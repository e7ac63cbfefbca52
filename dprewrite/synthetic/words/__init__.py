"""What is public of a language and a task: tokens, common words, and their meanings."""
