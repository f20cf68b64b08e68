- name: Show the plan and ask
  confirm:
    prompt: Restart containerd on these nodes?
