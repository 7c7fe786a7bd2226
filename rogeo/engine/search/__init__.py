"""The fast searches for boundary pairs: listing all of them, and drawing some."""
