"""Lists of terms: tables whose rows, and not whose columns, are the elements."""
