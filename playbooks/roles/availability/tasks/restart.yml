# The same checks where the API only pauses for some seconds, which is accepted by default.

- import_tasks: main.yml
