"""Learn the similarity, by minimising the leave-one-out log loss."""
