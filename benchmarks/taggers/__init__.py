"""Quality of the taggers that users can train."""
