"""The charts that only the Learn pages and the paper's report use."""
