"""What makes a network of pairs a scikit-learn classifier: the base class and its checks."""
