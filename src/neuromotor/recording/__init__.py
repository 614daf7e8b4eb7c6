"""What a run leaves behind: bag, summary and report."""
