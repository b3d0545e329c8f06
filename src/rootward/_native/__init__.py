"""What all compiled code shares: buffers, and the compiler's builtins."""
