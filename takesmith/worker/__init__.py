"""Claim an order, render it, store it."""
