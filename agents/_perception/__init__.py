"""What a character can see, and when it notices."""
