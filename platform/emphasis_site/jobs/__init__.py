"""Background work. The job table is the truth, and Celery workers do what it lists."""
