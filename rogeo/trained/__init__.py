"""A user's model: encoding plus classifier, its file, and explanations."""
