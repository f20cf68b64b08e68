- name: Find the rotated pod logs that are older than a week
  find:
    paths: /var/log/pods
    patterns: '*.gz'
    age: 7d
    recurse: true
  register: old_logs
