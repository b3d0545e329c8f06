"""How each kind of value is checked, stored and handed back: one module for each storage."""
