"""What a language model may do: choose tools, and phrase what they return."""
