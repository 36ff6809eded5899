"""What a thesis is made of, who wrote it, and which of its text counts."""
