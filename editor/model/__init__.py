"""What the editor works on: document, selection, history, operations. No ImGui."""
