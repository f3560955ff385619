"""An LTI 1.3 tool: launches, Deep Linking, grades and Dynamic Registration."""
