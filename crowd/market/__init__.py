"""A small site where invited people label texts. It speaks MTurk's requester protocol."""
