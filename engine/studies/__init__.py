"""Recipes that join data and models."""
