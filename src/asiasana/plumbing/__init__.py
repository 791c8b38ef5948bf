"""What any program needs: files, tables, storage, processes, progress and pages."""
