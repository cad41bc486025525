"""An analyst's questions: the nearest places, accessibility and flows."""
