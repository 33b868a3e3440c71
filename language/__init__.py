"""Cleaning, encoders, taggers, word bags and shipped weights."""
