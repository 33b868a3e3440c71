"""Publishes rankings and the Kibana objects that show them."""
