"""Working out what each part of the tables stands for."""
