"""What public word lists say of a word: ordinary, a name, a place or a product."""
