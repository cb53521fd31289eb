"""The stages of an analysis. Each proposes candidates, and none decides between them."""
