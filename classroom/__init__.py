"""Classes: who teaches them, who has joined, and reports on their work.

It reads what `lessons` stores and keeps no progress of its own. May import every app but `wirelab`.
"""
