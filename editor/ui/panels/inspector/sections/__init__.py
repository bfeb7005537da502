"""What is drawn under a component's fields. A file here adds its own with `registry.section`."""
