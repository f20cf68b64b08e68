- name: Keep every node's logs in one time zone
  timezone:
    name: Etc/UTC
