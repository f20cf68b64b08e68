- name: Allow more pods
  kubelet_settings:
    config: { maxPods: 200, evictionHard: { memory.available: 500Mi } }
