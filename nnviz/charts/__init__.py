"""Plotly figures, built once in Python, and the frames that the scripts in web/ paint into them."""
