"""The dashboard: streamlit run app.py"""

from nnviz.ui.page import show

show()
