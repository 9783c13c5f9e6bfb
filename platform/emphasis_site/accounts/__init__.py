"""People, their API tokens, and the link that creates the first organizer."""
