"""Tables, figures and pages in general. It knows no analysis."""
