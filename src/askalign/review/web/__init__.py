"""Review in the browser: a server on loopback, what it answers, and the page in `assets`."""
