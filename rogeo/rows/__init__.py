"""What both the tables and the models need to know about rows of numbers."""
