"""What every layer shares: limits, threads, progress and safe writing."""
