"""The exit statuses of every command. 0 says that it is done."""

FAILED = 1
BAD_INPUT = 2
WAITING = 3  # for people: the crowd's votes, or the owner's answers
