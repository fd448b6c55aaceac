"""The parts of check_report.py."""
