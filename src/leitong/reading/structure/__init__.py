"""What a thesis is made of, and which of its text counts."""
