"""Parts of the editor that have commands or a task, and no panel."""
