"""The editor's data model: document, selection, history and operations. No ImGui."""
