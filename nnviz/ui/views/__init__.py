"""The further views under the charts. Each is computed only while it is open."""
