"""The Streamlit page. It holds no maths."""
