"""Worker processes and spill files for a large job."""
