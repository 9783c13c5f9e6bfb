"""Teams, their rosters and their standing in a task."""
