- name: Move duplicate manifests out of the way, with kubelet stopped until the block ends
  block:
    - name: Move them into the journal
      quarantine_manifests:
