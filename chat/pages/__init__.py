"""What an engineer sees in the browser."""
