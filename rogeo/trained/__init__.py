"""A user's own model: fitting it, its file, its checks, its explanations and its pages."""
