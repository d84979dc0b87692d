"""The Streamlit controls that pages share."""
