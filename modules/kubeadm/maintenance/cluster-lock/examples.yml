- name: Keep other runs and kured from taking a node down meanwhile
  cluster_lock:
    timeout: 600
  run_once: true

- name: Take the lock only if the API answers
  cluster_lock:
    optional: true
  run_once: true
