"""The one loop, and what it remembers: answers, decisions and each verifier's state."""
