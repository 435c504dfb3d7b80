"""What the page shows and does, apart from HTTP."""
