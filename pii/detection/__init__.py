"""Run the detectors that a Redactor's options call for, and unite what they find."""
