- name: Free the addresses of pods that are gone
  release_pod_addresses:
