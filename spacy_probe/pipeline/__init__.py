"""The spaCy side: the component, its model, and what they store on Docs."""
