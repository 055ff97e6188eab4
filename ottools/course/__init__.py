"""The edition's list of lessons, and what lesson 00 and the page of formulas show about the course."""
