"""The report and the browser review. As a package, so that they share one Chromium."""
