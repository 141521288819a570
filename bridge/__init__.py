"""The wire: messages, topics, clients, the embedded broker and the web dashboard."""
